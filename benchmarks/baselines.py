"""The straightforward way of doing each stage, as the papers and their libraries do."""

import gzip
import warnings
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from cafaeval.evaluation import cafa_eval
from goatools.anno.gaf_reader import GafReader
from goatools.obo_parser import GODag
from joblib import parallel_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import accuracy_score, average_precision_score, f1_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from nbsupport.arrays import Array
from nbsupport.features.architecture import MultimodalAutoencoder
from nbsupport.ontology import ROOTS


def _scaled(matrix: Array) -> Array:
    matrix = matrix - np.diag(matrix.diagonal())
    matrix += np.diag(matrix.sum(axis=0) == 0)
    return matrix / matrix.sum(axis=0)[:, None]


def ppmi(adjacency: Array, steps: int = 3, alpha: float = 0.98) -> Array:
    """Dense float64 matrices over all the genes."""
    transition, start = _scaled(adjacency), np.eye(len(adjacency))
    walkers, visits = start, np.zeros_like(start)
    for _ in range(steps):
        walkers = alpha * walkers @ transition + (1 - alpha) * start
        visits += walkers
    visits = _scaled(visits)
    expected = np.outer(visits.sum(axis=1), visits.sum(axis=0)) / visits.sum()
    return np.log(np.maximum(visits / expected, 1))


def autoencoder_epoch(model: MultimodalAutoencoder, inputs: list[torch.Tensor]) -> None:
    """The 2017 recipe on dense float32 inputs, with all n columns of each network."""
    optimiser = torch.optim.SGD(model.parameters(), lr=0.2, momentum=0.95)
    error = torch.nn.BCEWithLogitsLoss()
    for genes in torch.randperm(len(inputs[0]))[: round(0.9 * len(inputs[0]))].split(128):
        batch = [x[genes] for x in inputs]
        loss = torch.stack(list(map(error, model.decode(model.encode(batch).sigmoid()), batch)))
        optimiser.zero_grad()
        loss.sum().backward()
        optimiser.step()


def nested_svms(train: Array, labels: Array, test: Array) -> Array:
    """Calibrated one-against-the-rest SVMs at every grid point, on all the cores."""

    def scores(kernel: Array, C: float, fit: Array, other: Array) -> Array:
        svm = CalibratedClassifierCV(SVC(C=C, kernel="precomputed"), ensemble=False)
        with parallel_config(backend="threading"):
            model = OneVsRestClassifier(svm, n_jobs=-1).fit(kernel[np.ix_(fit, fit)], labels[fit])
        return model.predict_proba(kernel[np.ix_(other, fit)])

    everyone = np.vstack([train, test]).astype(float)
    kernels = {gamma: rbf_kernel(everyone, gamma=gamma) for gamma in (0.001, 0.01, 0.1, 1)}
    folds, areas = list(KFold(5, shuffle=True, random_state=0).split(train)), {}
    for gamma, C in product(kernels, (0.1, 1, 10, 100)):
        found = [(labels[b].ravel(), scores(kernels[gamma], C, a, b).ravel()) for a, b in folds]
        areas[gamma, C] = float(np.median([average_precision_score(*pair) for pair in found]))
    gamma, C = max(areas, key=areas.__getitem__)
    return scores(kernels[gamma], C, np.arange(len(train)), np.arange(len(train), len(everyone)))


def mashup(adjacencies: list[Array], dimensions: int) -> Array:
    """Dense solves, and a full eigendecomposition."""
    n = len(adjacencies[0])
    gram = np.zeros((n, n))
    for adjacency in adjacencies:
        states = np.linalg.solve(np.eye(n) - 0.5 * _scaled(adjacency).T, 0.5 * np.eye(n))
        logs = np.log(states + 1 / n)
        gram += logs @ logs.T
    values, vectors = np.linalg.eigh(gram)
    return vectors[:, -dimensions:] * values[-dimensions:] ** 0.25


def bootstrap(truth: Array, scores: Array, counts: Array) -> Array:
    """Resamples x (micro-AUPR, macro-AUPR, top-3 F1, exact match), by scikit-learn."""
    third = np.sort(scores, axis=1)[:, [-3]]
    rows = []
    for drawn in counts:
        genes = np.repeat(np.arange(len(truth)), drawn)
        y, s = truth[genes], scores[genes]
        both = y.any(axis=0) & ~y.all(axis=0)
        micro = average_precision_score(y, s, average="micro")
        macro = average_precision_score(y[:, both], s[:, both], average="macro")
        rows.append(
            [
                micro,
                macro,
                f1_score(y, s >= third[genes], average="micro"),
                accuracy_score(y, s > 0.5),
            ]
        )
    return np.array(rows)


def cafa_curve(obo: Path, predictions: Path, truth: Path, weights: Path) -> pd.DataFrame:
    """cafaeval's scores at each threshold, on all the cores."""
    paths = map(str, (obo, predictions.parent, truth, weights))
    with warnings.catch_warnings(action="ignore"):
        return pd.DataFrame(cafa_eval(*paths, no_orphans=True, n_cpu=0)[0])


def cafa_scores(*paths: Path) -> list[float]:
    """Fmax, weighted Fmax and Smin along that curve."""
    curve = cafa_curve(*paths)
    return [curve["f"].max(), curve["f_w"].max(), curve["s_w"].min()]


def propagated_pairs(gaf: Path, obo: Path) -> int:
    """Read and propagate a release with goatools, and count its gene-term pairs."""
    graph = GODag(str(obo), optional_attrs={"relationship"}, prt=None)
    above: dict[str, set[str]] = {}

    def ancestors(term: str) -> set[str]:
        if term not in above:
            node = graph[term]
            parents = node.parents | node.relationship.get("part_of", set())
            above[term] = {node.id}.union(*(ancestors(parent.id) for parent in parents))
        return above[term]

    terms: dict[str, set[str]] = defaultdict(set)
    for row in GafReader(str(gaf), prt=None).associations:
        if (
            row.Evidence_Code not in {"IEA", "ND"}
            and "NOT" not in row.Qualifier
            and row.GO_ID in graph
        ):
            terms[row.DB_ID] |= ancestors(row.GO_ID)
    return sum(len(found - set(ROOTS.values())) for found in terms.values())


def unzipped(path: Path, folder: Path) -> Path:
    """A plain copy of a gzipped file, since goatools reads no other."""
    plain = folder / path.stem
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    return plain
