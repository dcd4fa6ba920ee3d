"""The one loop that every completer goes through: tune, fit on the old release, score."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from nbsupport.arrays import Array, Sparse
from nbsupport.completers.base import Completer, shared
from nbsupport.evaluation import completion_metrics as metrics
from nbsupport.evaluation.cafa import fmax
from nbsupport.evaluation.completion_task import CompletionTask
from nbsupport.labels import Labels
from nbsupport.ontology import Ontology
from nbsupport.storage.cache import cached

Setting = dict[str, Any]

#: Terms by how many genes they have in the old release. The paper calls up to 30 sparse.
RARITIES = {"1-30": (1, 30), "31-300": (31, 300), "over 300": (301, np.inf)}


def paper_view(task: CompletionTask, scores: Array) -> dict[str, float]:
    """The DRBM paper's four metrics, which count old and new annotations alike.

    For MacroAvgF1 each gene is given as many terms as it had in the old release.
    """
    return {
        "MacroAvgF1": metrics.macro_f1(task.truth, scores, task.known.matrix.sum(axis=1)),
        "AvgROC": metrics.average_roc(task.truth, scores),
        "1-RankLoss": metrics.one_minus_rank_loss(task.truth, scores),
        "Fmax": fmax(task.truth.toarray(), scores.clip(0, 1)),
    }


def new_view(task: CompletionTask, scores: Array) -> dict[str, float]:
    """How well the pairs that the old release lacks are ranked.

    Unless its name says "all genes", a metric covers the genes that gained a term.
    Under "experimental", pairs gained on other evidence count neither way.
    """
    known, new = task.known.matrix, task.new
    gained = np.flatnonzero(new.sum(axis=1))
    precision = metrics.precision_at(new, scores, known)
    values = {
        "new AP": gainers_ap(task, scores),
        "new AP, all genes": metrics.new_annotation_ap(new, scores, known),
        "P@10": float(precision[gained].mean()),
        "P@10, all genes": float(precision.mean()),
    }
    for name, bounds in RARITIES.items():
        terms = np.flatnonzero(task.known.sizes().between(*bounds))
        part = new[gained][:, terms], scores[np.ix_(gained, terms)], known[gained][:, terms]
        values |= _among_gainers(f"terms of {name} genes", *part)
    if task.experimental is not None:
        tested = task.experimental > known
        values |= _among_gainers("experimental", tested, scores, known + (new > tested))
    return values


def _among_gainers(name: str, new: Sparse, scores: Array, closed: Sparse) -> dict[str, float]:
    part = _gainers(new, scores, closed)
    return {
        f"new AP, {name}": metrics.new_annotation_ap(*part),
        f"P@10, {name}": float(metrics.precision_at(*part).mean()) if new.nnz else np.nan,
    }


def gainers_ap(task: CompletionTask, scores: Array) -> float:
    """New-annotation AP over the genes that gained a term."""
    return metrics.new_annotation_ap(*_gainers(task.new, scores, task.known.matrix))


def bootstrap_ap(task: CompletionTask, scores: Array) -> Array:
    """`gainers_ap` on resamples of those genes, the same for every method."""
    return metrics.resampled_ap(*_gainers(task.new, scores, task.known.matrix))


def resample_table(draws: Mapping[str, Array]) -> pd.DataFrame:
    """Several methods' `bootstrap_ap`, as one row for each `method` and `resample`."""
    wide = pd.DataFrame(draws).rename_axis(index="resample", columns="method")
    return wide.melt(value_name="new AP", ignore_index=False).reset_index()


def _gainers(new: Sparse, scores: Array, closed: Sparse) -> tuple[Sparse, Array, Sparse]:
    gained = np.flatnonzero(new.sum(axis=1))
    return new[gained], scores[gained], closed[gained]


VIEWS: dict[str, Callable[[CompletionTask, Array], dict[str, float]]] = {
    "paper": paper_view,
    "new": new_view,
}
BOTH = tuple(VIEWS)


def complete(
    completer: Completer,
    known: Labels,
    context: Labels | None = None,
    *,
    genes: pd.Index | None = None,
) -> Array:
    """Fit a fresh copy on one release, and score its pairs: (those `genes` or all, terms)."""
    fresh, context = clone(completer, safe=False), shared(context, known)
    if has_fit_parameter(fresh, "context"):
        return np.asarray(fresh.fit(known, context).predict(known.reindex(genes)))
    wide = known.beside(context)
    return np.ascontiguousarray(fresh.fit(wide).predict(wide.reindex(genes))[:, : len(known.terms)])


@cached
def rehearse(
    completer: Completer, rehearsal: CompletionTask, views: Sequence[str] = BOTH
) -> dict[str, float]:
    """The one number that tuning raises for each view: the four metrics' mean, and new AP."""
    scores = complete(completer, rehearsal.known, rehearsal.context)
    goals = {
        "paper": lambda: float(pd.Series(paper_view(rehearsal, scores)).mean()),
        "new": lambda: gainers_ap(rehearsal, scores),
    }
    return {view: goals[view]() for view in views}


@cached
def evaluate(
    completer: Completer, task: CompletionTask, views: Sequence[str] = BOTH
) -> tuple[dict[str, Any], float, Array]:
    """Each view's metrics, the CPU seconds to fit and score, and new AP's bootstraps."""
    began = time.process_time()
    scores = complete(completer, task.known, task.context)
    seconds = time.process_time() - began
    return {view: VIEWS[view](task, scores) for view in views}, seconds, bootstrap_ap(task, scores)


def tune(
    completer: Completer,
    settings: Sequence[Setting],
    rehearsal: CompletionTask,
    views: Sequence[str] = BOTH,
) -> dict[str, Setting]:
    """For each view, the setting that does best in the rehearsal."""
    trials = pd.DataFrame([rehearse(_with(completer, s), rehearsal, views) for s in settings])
    return {view: settings[int(trials[view].argmax())] for view in views}


def compare_completers(
    completers: Mapping[str, Completer],
    task: CompletionTask,
    *,
    settings: Mapping[str, Sequence[Setting]] | None = None,
    ontology: Ontology | None = None,
    views: Sequence[str] = BOTH,
    tuning_genes: int = 3000,
    seed: int = 0,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score each completer in each of the `views`, with the setting tuned for it.

    Args:
        settings: The options to try for some of the completers. They are judged on
            annotations hidden from the old release, in a sample of `tuning_genes`.
        ontology: Tells hiding which terms are the most specific.

    Returns:
        One row for each `method`, `view` and `metric`, with its `value`, the `setting`
        and the `seconds`; and one for each `method` and `resample`, with its `new AP`.
    """
    rows, resamples = [], {}
    if settings:
        rehearsal = CompletionTask.by_hiding(
            task.known, ontology, context=task.context, genes=tuning_genes, seed=seed
        )
    for method, completer in completers.items():
        chosen: dict[str, Setting] = {view: {} for view in views}
        if settings and method in settings:
            chosen = tune(completer, settings[method], rehearsal, views)
        results = {}
        for view, setting in chosen.items():
            label = ", ".join(f"{name}={value}" for name, value in setting.items())
            if label not in results:
                results[label] = evaluate(_with(completer, setting), task, views)
            found, seconds, draws = results[label]
            rows += [(method, view, *item, label, seconds) for item in found[view].items()]
            if view == "new":
                resamples[method] = draws
    return (
        pd.DataFrame(rows, columns=["method", "view", "metric", "value", "setting", "seconds"]),
        resample_table(resamples),
    )


def _with(completer: Any, setting: Setting) -> Any:
    return clone(completer).set_params(**setting) if setting else completer
