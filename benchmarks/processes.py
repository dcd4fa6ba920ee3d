"""The cost of a command as a user runs it: in a fresh Python, and then once more."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from nbsupport.publishing.results import commit, hardware
from nbsupport.storage.tables import write_table


def twice(arguments: list[Any], cache: str | Path) -> dict[str, float]:
    """The seconds of Python with those arguments, `cold` and `warm`, and its peak `GB`."""
    (cold, peak), (warm, _) = _run(arguments, cache), _run(arguments, cache)
    return {"cold": cold, "warm": warm, "GB": peak}


def report(rows: list[dict[str, Any]], out: Path | None) -> None:
    """Print the newest row and write them all, so that an interruption loses none."""
    print(rows[-1], flush=True)
    if out:
        write_table(pd.DataFrame(rows).assign(commit=commit(), hardware=hardware()), out)


def _run(arguments: list[Any], cache: str | Path) -> tuple[float, float]:
    """Memory is that of the process and all that it starts, sampled every 0.1 s."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *arguments],
        env=os.environ | {"NBSUPPORT_CACHE": str(cache)},
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            process.wait(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - began, peak / 1e9
