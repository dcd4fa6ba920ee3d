"""An edition's chapters as a reader runs them: in order, with one cache, and each twice."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import report, twice
from nbsupport.publishing.editions import plan


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chapters", description=__doc__)
    parser.add_argument("--edition", default="starter")
    parser.add_argument("--chapters", nargs="+", default=[], help="numbers or names; default: all")
    parser.add_argument("--cache", type=Path, help="a cache to start from; default: an empty one")
    parser.add_argument("--keep", type=Path, help="a folder for the notebooks and their tables")
    parser.add_argument("--out", type=Path, help="a TSV file to write")
    args, rows = parser.parse_args(), []
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        for job in plan(args.edition, args.chapters).published:
            command = job.command(Path(args.keep or folder, job.chapter.path.name))
            cost = twice(["-m", "nbsupport", *command], args.cache or cache)
            rows.append({"edition": args.edition, "chapter": job.chapter.name, **cost})
            report(rows, args.out)


if __name__ == "__main__":
    main()
