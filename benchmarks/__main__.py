"""Run the benchmarks, each side in a fresh process, and print or write one table."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.stages import STAGES, STUDY_PARTS
from benchmarks.timing import measure
from nbsupport.publishing.results import commit, hardware
from nbsupport.storage.tables import write_table


@cache
def compare(stage: str) -> dict[str, Any]:
    """One row: both sides' seconds, peak memory and result, and the ratio of their times."""
    row: dict[str, Any] = {"stage": stage, "what": STAGES[stage].__doc__}
    if stage == "study":
        parts = (times * compare(part)["baseline seconds"] for part, times in STUDY_PARTS.items())
        row["baseline seconds"] = sum(parts)
    for side in ["ours"] if stage == "study" else ["baseline", "ours"]:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            row |= fresh.submit(measure, stage, side).result()
    return row | {"ratio": row["baseline seconds"] / row["ours seconds"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--stages", nargs="+", choices=list(STAGES), default=list(STAGES))
    parser.add_argument("--out", type=Path, help="a TSV file to write")
    args, rows = parser.parse_args(), []
    for stage in args.stages:
        rows.append(compare(stage) | {"commit": commit(), "hardware": hardware()})
        print(pd.Series(rows[-1]).to_string(), end="\n\n", flush=True)
        if args.out:
            write_table(pd.DataFrame(rows), args.out)


if __name__ == "__main__":
    main()
