"""What is timed. Each stage prepares its inputs, untimed, for one side of the comparison."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import maxabs_scale, minmax_scale

import nbsupport
from benchmarks import baselines, cafa_files
from nbsupport.arrays import Array
from nbsupport.completers.rbm import RBM
from nbsupport.datasets.downloads import locate
from nbsupport.datasets.releases import load_releases, ontology_file
from nbsupport.evaluation.bootstrap import bootstrap_metrics, resample_counts
from nbsupport.evaluation.cross_validation import split_scores
from nbsupport.evaluation.metrics import micro_aupr
from nbsupport.features.architecture import Architecture, MultimodalAutoencoder
from nbsupport.features.catalogue import embed_networks
from nbsupport.features.mashup import mashup_features
from nbsupport.features.profiles import network_profiles
from nbsupport.features.recipes import RECIPES
from nbsupport.features.training import Trainer
from nbsupport.features.walk import ppmi_profiles
from nbsupport.predictors.svm import TermSVMs

YEAST = nbsupport.load("yeast")


class Job(NamedTuple):
    """The work to time, and an untimed figure by which to compare the two sides' results."""

    work: Callable[[], Any]
    measure: str = ""
    judge: Callable[[Any], float] = lambda _: np.nan


def _first_split(level: int) -> tuple[Array, Array, Array]:
    labels = YEAST.labels(f"MIPS-{level}")
    (split,) = nbsupport.random_splits(labels, trials=1)
    return labels.dense(), split.train, split.test


def ppmi(ours: bool, _: Path) -> Job:
    """Random walks and PPMI, six networks"""
    inputs = [a if ours else a.toarray().astype(float) for a in YEAST.networks.values()]
    one = ppmi_profiles if ours else baselines.ppmi
    return Job(
        lambda: [one(a) for a in inputs],
        "mean row sum",
        lambda found: float(np.mean([x.sum(axis=1, dtype=float) for x in found])),
    )


def autoencoder(ours: bool, _: Path, dtype: torch.dtype | None = None) -> Job:
    """An epoch of the paper's autoencoder"""
    layers = Architecture.parse("[6 x n, 6 x 2000, 600]", 6)
    if ours:
        trainer = Trainer(list(network_profiles(YEAST.networks).values()), layers, RECIPES["2017"])
        trainer.dtype = dtype or trainer.dtype
        return Job(partial(trainer.run_epoch, 0))
    inputs = [
        torch.tensor(maxabs_scale(ppmi_profiles(a)).toarray()) for a in YEAST.networks.values()
    ]
    model = MultimodalAutoencoder([len(YEAST.genes)] * 6, layers, torch.nn.Sigmoid)
    model.initialise(torch.Generator().manual_seed(0))
    return Job(partial(baselines.autoencoder_epoch, model, inputs))


def autoencoder_float32(ours: bool, folder: Path) -> Job:
    """The same, as on a processor without bfloat16"""
    return autoencoder(ours, folder, torch.float32)


def svm(ours: bool, _: Path) -> Job:
    """The nested SVM search, one trial of MIPS level 1"""
    features, (labels, train, test) = embed_networks("deepnf", YEAST.networks), _first_split(1)

    def work() -> Array:
        if ours:
            return TermSVMs().fit(features[train], labels[train]).predict_proba(features[test])
        return baselines.nested_svms(features[train], labels[train], features[test])

    return Job(work, "micro-AUPR", partial(micro_aupr, labels[test]))


def mashup(ours: bool, _: Path) -> Job:
    """Mashup's features"""
    labels, train, test = _first_split(2)

    def judge(features: Array) -> float:
        scaled = minmax_scale(features)
        scores = TermSVMs().fit(scaled[train], labels[train]).predict_proba(scaled[test])
        return micro_aupr(labels[test], scores)

    if ours:
        return Job(partial(mashup_features, YEAST.networks), "micro-AUPR", judge)
    dense = [a.toarray().astype(float) for a in YEAST.networks.values()]
    return Job(partial(baselines.mashup, dense, 500), "micro-AUPR", judge)


def bootstrap(ours: bool, _: Path) -> Job:
    """1,000 bootstraps of the metrics, MIPS level 1"""
    labels = YEAST.labels("MIPS-1")
    splits = nbsupport.random_splits(labels, trials=1)
    (scores,) = split_scores(nbsupport.make_predictor("genemania", YEAST.networks), labels, splits)
    truth = labels.dense()[splits[0].test]
    way = bootstrap_metrics if ours else baselines.bootstrap
    work = partial(way, truth, scores, resample_counts(len(truth)))
    return Job(work, "mean of four metrics", lambda found: float(np.asarray(found)[:, :4].mean()))


def cafa(ours: bool, folder: Path) -> Job:
    """Fmax, weighted Fmax and Smin in BP, from files"""
    paths = cafa_files.write(YEAST, "BP", folder)
    way = cafa_files.evaluate if ours else baselines.cafa_scores
    return Job(partial(way, *paths), "sum of the three", sum)


def rbm(ours: bool, _: Path) -> Job:
    """A pass of an RBM with 512 hidden units over the BP annotations"""
    releases = load_releases("yeast")
    known = releases.old.labels(releases.ontology, "BP").matrix.astype(np.float32)
    model = RBM(512, passes=1, batch=128) if ours else BernoulliRBM(512, n_iter=1, batch_size=128)
    RBM(2, passes=1).fit(known[:2])  # torch loads its optimisers on first use
    return Job(partial(model.fit, known))


def reading(ours: bool, folder: Path) -> Job:
    """Reading and propagating a GAF and the ontology"""
    zipped = locate("sgd/gene_association.sgd.20150104.gz"), ontology_file("yeast")
    gaf, obo = (baselines.unzipped(path, folder) for path in zipped)

    def work() -> int:
        if ours:
            return int(nbsupport.read_annotations(gaf).labels(nbsupport.read_obo(obo)).matrix.nnz)
        return baselines.propagated_pairs(gaf, obo)

    return Job(work, "gene-term pairs", float)


def study(_: bool, __: Path) -> Job:
    """The deepNF study: three MIPS levels, ten trials. The baseline is extrapolated"""

    networks, levels = YEAST.networks, [YEAST.labels(f"MIPS-{level}") for level in (1, 2, 3)]

    def work() -> list[float]:
        deepnf, areas = {"deepnf": nbsupport.make_predictor("deepnf", networks)}, []
        for labels in levels:
            table = nbsupport.cross_validate(deepnf, labels, nbsupport.random_splits(labels))
            areas.append(table["micro-AUPR"].mean())
        return areas

    return Job(work, "micro-AUPR, mean of the levels", lambda areas: float(np.mean(areas)))


STAGES: dict[str, Callable[[bool, Path], Job]] = {
    stage.__name__: stage
    for stage in (
        *(ppmi, autoencoder, autoencoder_float32, svm, mashup),
        *(bootstrap, cafa, rbm, reading, study),
    )
}
#: The least that the plain study could cost. Early stopping cannot end before the third
#: epoch, and levels 2 and 3, which have several times the terms, count as level 1.
STUDY_PARTS = {"ppmi": 1, "autoencoder": 3, "svm": 30}
