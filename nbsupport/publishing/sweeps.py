"""Running one chapter for every combination of some parameters, here or on a cluster."""

import logging
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from joblib import Parallel, delayed

from nbsupport.cluster import on_cluster
from nbsupport.errors import UserError
from nbsupport.publishing.chapters import Chapter
from nbsupport.publishing.editions import Job
from nbsupport.publishing.execution import launch, shared_cores
from nbsupport.publishing.folders import Folder, read_tree
from nbsupport.publishing.parameters import parse_pairs
from nbsupport.publishing.results import RESULTS, Run

log = logging.getLogger(__name__)


def sweep(
    chapter: Chapter,
    over: Sequence[Sequence[str]],
    out: Path,
    *,
    parameters: Sequence[tuple[str, str]] = (),
    jobs: int = 1,
    cluster: str = "",
) -> None:
    """Put each run's tables and executed notebook in `out`. A failed run stops no other.

    Args:
        over: For each parameter to vary, its name and then its values, all as text.
        parameters: The names and values that all the runs share.
        jobs: How many runs share a machine's cores. Here, that many run at once.
        cluster: A Dask scheduler's address. Its workers need share no disk with this machine.
    """
    names = [name for name, *_ in over]
    given = [*names, *dict(parameters)]
    if any(len(words) < 2 for words in over) or len(set(given)) < len(given):
        raise UserError("Write each --over as NAME VALUE VALUE..., and set each name once.")
    if "out_dir" in given or out.resolve() == RESULTS.resolve():
        raise UserError("A sweep writes to --out alone, which may not be the book's own results.")
    if jobs < 1:
        raise UserError(f"--jobs must be at least 1, not {jobs}.")
    points = product(*(dict.fromkeys(values) for _, *values in over))
    pairs = ([*parameters, *zip(names, point, strict=True)] for point in points)
    runs = [Job(chapter, parse_pairs(chapter.parameters, own)) for own in pairs]
    folder, source, failed = Folder(out, "sweep"), chapter.path.read_bytes(), []
    tasks = (delayed(_attempt)(chapter.name, source, run.values, jobs) for run in runs)
    with on_cluster(cluster):
        pool = Parallel(
            -1 if cluster else jobs, prefer="threads", batch_size=1, return_as="generator"
        )
        for run, (files, error) in zip(runs, pool(tasks), strict=True):
            if blocked := folder.add(files):
                error = f"{out / blocked[0]} was edited, or is not from a sweep, so it was kept."
            log.info("%s %s", run, f"failed. {error}" if error else "is done")
            failed += [str(run)] * bool(error)
    if failed:
        raise UserError(f"{len(failed)} of {len(runs)} runs failed: {'; '.join(failed)}.")


def _attempt(
    name: str, source: bytes, values: Mapping[str, Any], at_once: int
) -> tuple[dict[str, bytes], str]:
    """The files that one run leaves, and its error if it had one."""
    with TemporaryDirectory() as scratch:
        notebook, left, error = Path(scratch, f"{name}.ipynb"), Path(scratch, "out"), ""
        notebook.write_bytes(source)
        job = Job(Chapter(notebook), dict(values))
        run = Run.of(left, job.parameters)
        try:
            launch(job, left / f"{name}.{run.name}.ipynb", shared_cores(at_once))
        except UserError as fault:
            error = str(fault)
        # A run that was killed could leave no note. Of a traceback, the last line is enough.
        run.note(error.rpartition("\n")[2])
        return read_tree(left), error
