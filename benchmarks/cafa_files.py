"""A CAFA benchmark as the files that cafaeval reads, and scoring those with this package."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import nbsupport
from nbsupport.arrays import Array
from nbsupport.completers.hierarchy import most_specific, propagate_scores
from nbsupport.datasets.dataset import Dataset
from nbsupport.evaluation import cafa
from nbsupport.ontology import ROOTS
from nbsupport.predictors.controls import NeighbourVote


def write(data: Dataset, aspect: str, folder: Path) -> list[Path]:
    """The ontology, a neighbour vote's predictions, the truth and the terms' weights.

    A fifth of the annotated genes are the test. Only direct terms are written, and only
    leaves get a score, so a scorer has to propagate both.
    """
    releases = data.releases()
    ontology = releases.ontology
    known = releases.old.labels(ontology, aspect).reindex(data.genes).with_sizes(1)
    (split,), terms = nbsupport.random_splits(known, trials=1), known.terms
    train, test = known.take(split.train), known.take(split.test)
    vote = NeighbourVote(data.networks).fit(split.train, train.dense())
    scores = vote.predict_proba(split.test) * (ontology.parent_matrix(terms).sum(axis=0) == 0)
    called, true = np.nonzero(scores > 0.005), most_specific(test, ontology).nonzero()
    tables = {
        "predictions/vote.tsv": (test.genes[called[0]], terms[called[1]], scores[called]),
        "truth.tsv": (test.genes[true[0]], terms[true[1]]),
        "weights.tsv": (terms, cafa.information_accretion(train, ontology)),
    }
    (folder / "predictions").mkdir()
    for name, columns in tables.items():
        table = pd.DataFrame(dict(enumerate(columns)))
        table.to_csv(folder / name, sep="\t", header=False, index=False)
    parents = ontology.links.groupby("child")["parent"].agg(list)
    stanzas = (
        f"[Term]\nid: {term}\nname: {term}\nnamespace: {aspect}\n"
        + "".join(f"is_a: {parent}\n" for parent in above)
        for term, above in [(ROOTS[aspect], []), *parents[terms].items()]
    )
    (folder / "go.obo").write_text("\n".join(stanzas), encoding="utf-8")
    return [folder / name for name in ("go.obo", *tables)]


def read(obo: Path, predictions: Path, truth: Path, weights: Path) -> tuple[Array, Array, Array]:
    """The propagated truth and scores, genes x terms, and the terms' weights."""
    ontology = nbsupport.read_obo(obo)
    bits = pd.read_csv(weights, sep="\t", header=None, index_col=0)[1]
    true = nbsupport.read_annotations(truth).labels(ontology).reindex(terms=bits.index)
    genes, terms, values = (c for _, c in pd.read_csv(predictions, sep="\t", header=None).items())
    places = true.genes.get_indexer(pd.Index(genes)), true.terms.get_indexer(pd.Index(terms))
    given = sparse.coo_array((values, places), true.matrix.shape).toarray()
    return true.dense(), propagate_scores(given, true.terms, ontology), bits.to_numpy()


def evaluate(*paths: Path) -> list[float]:
    """Fmax, weighted Fmax and Smin, from the files of `write`."""
    truth, scores, bits = read(*paths)
    weighted = cafa.curve(truth, scores, bits)
    return [cafa.fmax(truth, scores), weighted["F"].max(), weighted["S"].min()]
