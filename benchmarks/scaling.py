"""The commands as a user runs them, cold and warm, on inputs of growing size."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import psutil

from benchmarks import invented
from nbsupport.publishing.results import commit, hardware
from nbsupport.storage.tables import write_table

Case = tuple[str, int, list[Any]]


def commands(folder: Path, genes: int) -> Iterator[Case]:
    """Each command's name, the number of genes, and Python's arguments."""
    networks, annotations = invented.write_study(folder, genes)
    linked = ["--network", *networks]
    known = ["--annotations", annotations, "--ontology", invented.ONTOLOGY, "--aspect", "MF"]
    for name, inputs in {
        "embed --method deepnf": linked,
        "embed --method mashup": linked,
        "predict --method fusion": [*linked, *known],
        "predict --method genemania": [*linked, *known],
        "complete --method ranker": known,
    }.items():
        yield name, genes, ["-m", "nbsupport", *name.split(), *inputs, "--out", folder / "out.tsv"]


def readers(folder: Path, times: int) -> Iterator[Case]:
    """Each reader's name, how many times the usual size its file is, and Python's arguments."""
    edges, gaf = folder / "edges.tsv", folder / "genes.gaf"
    invented.write_edges(edges, times * 1_000_000)
    invented.write_gaf(gaf, times)
    for name, path in {"read_networks": edges, "read_annotations": gaf}.items():
        yield name, times, ["-c", f"import nbsupport, sys; nbsupport.{name}(sys.argv[1])", path]


def run(arguments: list[Any], cache: str) -> tuple[float, float]:
    """A fresh Python's seconds and peak gigabytes, sampled every 20 ms."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *arguments],
        env=os.environ | {"NBSUPPORT_CACHE": cache},
        stdout=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, arguments)
    return time.perf_counter() - began, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--genes", nargs="*", type=int, default=[2000, 6000, 20_000])
    parser.add_argument("--file-sizes", nargs="*", type=int, default=[1, 10])
    parser.add_argument("--only", default="", help="a regular expression for the jobs to run")
    parser.add_argument("--out", type=Path, help="a TSV file to write")
    args, rows = parser.parse_args(), []
    with TemporaryDirectory() as folder:
        for cases, sizes in ((commands, args.genes), (readers, args.file_sizes)):
            for name, size, arguments in (case for n in sizes for case in cases(Path(folder), n)):
                if not re.search(args.only, name):
                    continue
                with TemporaryDirectory() as cache:
                    (cold, peak), (warm, _) = run(arguments, cache), run(arguments, cache)
                rows.append({"job": name, "size": size, "cold": cold, "warm": warm, "GB": peak})
                print(rows[-1], flush=True)
                if args.out:
                    about = {"commit": commit(), "hardware": hardware()}
                    write_table(pd.DataFrame(rows).assign(**about), args.out)


if __name__ == "__main__":
    main()
