"""Comparing completers over many cells, each one species in one aspect."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

_PUBLISHED = ["drbm", "autoencoder", "tsvd", "ntn", "drw"]


def by_cell(
    table: pd.DataFrame, metric: str, values: str = "value", *, best: bool = False
) -> pd.DataFrame:
    """Cells x methods, from recorded rows. Of several runs, a cell has the mean or the `best`."""
    rows = table[table["metric"] == metric]
    pool: Literal["max", "mean"] = "max" if best else "mean"
    return rows.pivot_table(values, ["species", "aspect"], "method", pool, sort=False).sort_index()


def geometric_mean(ratios: pd.DataFrame) -> pd.Series:
    """Each column's typical ratio: halving in one cell cancels doubling in another."""
    return pd.Series(stats.gmean(ratios, nan_policy="omit"), ratios.columns)


def ranker_margins(alone: pd.DataFrame, wide: pd.DataFrame, metric: str = "new AP") -> pd.DataFrame:
    """In each cell, the ranker's score and its ratios to the best of its baselines.

    Args:
        alone: Rows recorded with one aspect in view.
        wide: Those with all three. A baseline that did better without keeps that score.
    """
    one, three = by_cell(alone, metric), by_cell(wide, metric)
    either = by_cell(pd.concat([alone, wide]), metric, best=True)
    margins = {}
    for inputs, own, rivals in (("one aspect", one, one), ("all aspects", three, either)):
        margins[inputs, "ranker"] = own["ranker"]
        margins[inputs, "to the five"] = own["ranker"] / rivals[_PUBLISHED].max(axis=1)
        margins[inputs, "to all"] = own["ranker"] / rivals.drop(columns="ranker").max(axis=1)
    return pd.DataFrame(margins)


def signed_rank_tests(cells: pd.DataFrame, method: str) -> pd.DataFrame:
    """One method against each other, by Wilcoxon's two-sided test over their shared cells."""
    rows = {}
    for rival in cells.columns.drop(method):
        gaps = (cells[method] - cells[rival]).dropna()
        p = stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0
        ahead = np.sign(gaps) @ gaps.abs().rank() > 0
        verdict = "not separated" if p >= 0.05 else "better" if ahead else "worse"
        rows[rival] = {"wins": (gaps > 0).sum(), "cells": len(gaps), "p": p, "verdict": verdict}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("rival")
