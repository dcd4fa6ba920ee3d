"""The time and peak memory of one side of one stage."""

import io
import os
import threading
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.stages import STAGES


def measure(stage: str, side: str) -> dict[str, Any]:
    """Memory is the whole process's, inputs and libraries included, sampled every 20 ms."""
    process, done = psutil.Process(), threading.Event()

    def watch() -> None:
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        job = STAGES[stage](side == "ours", Path(folder))
        os.environ["NBSUPPORT_CACHE"] = str(Path(folder, "empty cache"))
        sizes = [process.memory_info().rss]
        threading.Thread(target=watch, daemon=True).start()
        started = time.perf_counter()
        result = job.work()
        seconds = time.perf_counter() - started
        done.set()
        found = {"seconds": seconds, "GB": max(sizes) / 1e9, "result": job.judge(result)}
    return {"measure": job.measure} | {f"{side} {name}": value for name, value in found.items()}
