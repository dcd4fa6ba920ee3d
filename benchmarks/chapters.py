"""An edition as a reader runs it: the chapters in order, then the commands that publish them."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.processes import report, twice
from nbsupport.publishing.editions import plan


def commands(edition: str, folder: Path) -> Iterator[tuple[str, list[Any]]]:
    """Each job's name, and its words after `nbsupport`."""
    jobs = plan(edition).published
    dataset = ["dataset", jobs[0].parameters["dataset"]]
    yield "help", ["--help"]
    yield "fetch", ["fetch", dataset[1]]
    for job in jobs:
        yield job.chapter.name, job.command(folder / job.chapter.path.name)
    two_runs = ["6", "-p", *dataset, "--over", "split_seed", "1", "2", "--jobs", "2"]
    yield "sweep", ["sweep", *two_runs, "--out", folder / "sweep"]
    yield "collect", ["collect", folder, "comparison", "--out", folder / "all.tsv"]
    for name in ("course", "book"):
        yield name, [name, "--edition", edition, "--out", folder / name]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chapters", description=__doc__)
    parser.add_argument("--edition", default="starter")
    parser.add_argument("--only", default="", help="a regular expression for the jobs to run")
    parser.add_argument("--cache", type=Path, help="a cache to start from; default: an empty one")
    parser.add_argument("--keep", type=Path, help="a folder for all that the jobs write")
    parser.add_argument("--out", type=Path, help="a TSV file to write")
    args, rows = parser.parse_args(), []
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        for name, words in commands(args.edition, args.keep or Path(folder)):
            if re.search(args.only, name):
                cost = twice(["-m", "nbsupport", *words], args.cache or cache)
                rows.append({"edition": args.edition, "job": name, **cost})
                report(rows, args.out)


if __name__ == "__main__":
    main()
