"""Writing into a folder that may hold other people's files, which are never touched."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from nbsupport.errors import UserError
from nbsupport.storage.files import atomic


class Folder:
    """A folder with a ledger of the files that one command wrote, and of their digests.

    A file is ours only while it is as we left it: once edited, it is its editor's.
    Making the folder tests that it can be written, before any work is spent on it.
    """

    def __init__(self, path: Path, purpose: str) -> None:
        self.path = path
        self.ledger = path / f".nbsupport-{purpose}.json"
        try:
            path.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=path).close()
        except OSError as error:
            raise UserError(f"Cannot write to the folder {path}: {error.strerror}.") from None

    def add(self, files: Mapping[str, bytes]) -> list[str]:
        """Write the files, by relative path, and list those that someone else's file blocked."""
        blocked = self._blocked(files)
        self._write({name: content for name, content in files.items() if name not in blocked})
        return blocked

    def replace(self, files: Mapping[str, bytes]) -> None:
        """Make these our only files here. If anyone else's file is in the way, change nothing."""
        self.require_room(files)
        self._write(files)
        written = self._written()
        for path in sorted(self.path.rglob("*")):
            name = path.relative_to(self.path).as_posix()
            if name in written and name not in files and _holds(path, written[name]):
                path.unlink()
        self._save({name: written[name] for name in files})

    def is_intact(self, files: Mapping[str, bytes]) -> bool:
        """Whether these files are here already, and all that came with them is unchanged."""
        wanted = self._written() | {name: [_digest(content)] for name, content in files.items()}
        return all(_holds(self.path / name, digests) for name, digests in wanted.items())

    def require_room(self, files: Mapping[str, bytes]) -> None:
        """Refuse if writing the files would overwrite one that is not ours."""
        if blocked := self._blocked(files):
            raise UserError(
                f"{self.path / blocked[0]} was not made by this command, or has been edited, so "
                "nothing was replaced. Move it away, or choose another folder."
            )

    def _blocked(self, files: Mapping[str, bytes]) -> list[str]:
        written = self._written()
        return [
            name
            for name, content in files.items()
            if (self.path / name).exists()
            and not _holds(self.path / name, [*written.get(name, []), _digest(content)])
        ]

    def _write(self, files: Mapping[str, bytes]) -> None:
        # Old and new digests both count until the end, so that an interrupted write can resume.
        written = self._written()
        new = {name: [_digest(content)] for name, content in files.items()}
        self._save(written | {name: written.get(name, []) + new[name] for name in files})
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with atomic(self.path / name) as scratch:
                scratch.write_bytes(content)
        self._save(written | new)

    def _written(self) -> dict[str, list[str]]:
        try:
            return dict(json.loads(self.ledger.read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}

    def _save(self, written: Mapping[str, list[str]]) -> None:
        with atomic(self.ledger) as scratch:
            scratch.write_text(json.dumps(written), encoding="utf-8")


def read_tree(folder: Path) -> dict[str, bytes]:
    """Every file below a folder, by relative path."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _holds(path: Path, digests: list[str]) -> bool:
    return path.is_file() and _digest(path.read_bytes()) in digests


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
