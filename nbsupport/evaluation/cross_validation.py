"""The cross-validation loop that every predictor goes through."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.utils.validation import has_fit_parameter

from nbsupport.arrays import Array
from nbsupport.errors import UserError
from nbsupport.evaluation.metrics import score_all
from nbsupport.evaluation.splits import Split
from nbsupport.labels import Labels
from nbsupport.predictors.base import Predictor
from nbsupport.storage.cache import cached


def cross_validate(
    predictors: Mapping[str, Predictor],
    labels: Labels,
    splits: Sequence[Split],
    *,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """One row for each method and trial: the split's digest and sizes, and the metrics.

    Trials go through joblib, so `n_jobs` or a joblib backend such as Dask spreads them.
    """
    truth, rows = labels.dense(), []
    for method, predictor in predictors.items():
        scores = split_scores(predictor, labels, splits, n_jobs=n_jobs)
        for trial, (split, scored) in enumerate(zip(splits, scores, strict=True)):
            about = {"method": method, "trial": trial, "splits": split.digest(labels.genes)}
            sizes = {"train": len(split.train), "test": len(split.test)}
            rows.append(about | sizes | score_all(truth[split.test], scored))
    return pd.DataFrame(rows)


def split_scores(
    predictor: Predictor, labels: Labels, splits: Sequence[Split], *, n_jobs: int | None = None
) -> list[Array]:
    """For each split, the test genes x terms scores."""
    truth = labels.dense()
    # With Dask, joblib would leave large arguments with one worker, and lose them if it died.
    fits = (partial(fit_and_score, predictor, s.train, truth[s.train], s.test) for s in splits)
    return list(Parallel(n_jobs=n_jobs)(delayed(fit)() for fit in fits))


@cached
def fit_and_score(
    predictor: Predictor,
    train: Array,
    labels: Array,
    test: Array,
    validation: tuple[Array, Array] | None = None,
) -> Array:
    """Fit a copy of the predictor on the training genes and score the test genes.

    Both protocols reach a predictor through this function alone, and it is never
    given a test label.
    """
    fitted = copy(predictor)
    tunes = validation is not None and has_fit_parameter(fitted, "validation")
    fitted.fit(train, labels, **({"validation": validation} if tunes else {}))
    scores = np.asarray(fitted.predict_proba(test), dtype=np.float32)
    if scores.shape != (len(test), labels.shape[1]):
        raise UserError(
            f"{type(predictor).__name__}.predict_proba returned shape {scores.shape} "
            f"for {len(test)} genes and {labels.shape[1]} terms."
        )
    return scores
