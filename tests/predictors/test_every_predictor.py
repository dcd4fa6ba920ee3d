from copy import copy

import numpy as np
import pytest
import torch
from joblib import parallel_config
from scipy import sparse

from nbsupport import Labels, Networks, UserError, load, make_predictor, random_splits
from nbsupport.evaluation.cross_validation import split_scores
from nbsupport.evaluation.metrics import micro_aupr

LEARNERS = ["fusion", "deepnf", "mashup", "genemania", "untrained", "neighbours"]


@pytest.fixture(scope="module", params=[*LEARNERS, "degree", "frequency"])
def method(request, planted):
    networks = planted[0]
    empty = sparse.csr_array((120, 120), dtype=np.float32)
    both = Networks(networks.genes, {"strong": networks["strong"], "empty": empty})
    return request.param, make_predictor(request.param, both)


def test_it_learns_from_training_labels_and_never_sees_test_labels(
    method, planted, tmp_path, monkeypatch
):
    (name, predictor), labels = method, planted[1]
    (split,) = random_splits(labels, trials=1)
    (scores,) = split_scores(predictor, labels, [split])
    if name in LEARNERS:
        assert micro_aupr(labels.dense()[split.test], scores) > 0.9

    flipped = labels.dense()
    flipped[split.test] = ~flipped[split.test]
    other = Labels(labels.genes, labels.terms, sparse.csr_array(flipped))
    monkeypatch.setenv("NBSUPPORT_CACHE", str(tmp_path))
    np.testing.assert_array_equal(split_scores(predictor, other, [split])[0], scores)


def test_terms_of_every_gene_of_no_gene_and_of_one_gene(method):
    labels = np.column_stack([np.ones(50), np.zeros(50), np.arange(50) == 0]).astype(bool)
    scores = copy(method[1]).fit(np.arange(50), labels).predict_proba(np.arange(50, 120))
    assert ((scores >= 0) & (scores <= 1)).all()
    assert scores[:, 0].min() > 0.8 > 0.2 > scores[:, 1].max()


@pytest.mark.parametrize("name", ["fusion", "deepnf", "mashup"])
def test_networks_with_no_edges_are_refused(planted, name):
    with pytest.raises(UserError, match="None of the networks has an edge"):
        predictor = make_predictor(name, planted[0].reindex(list("abcdefghijkl")))
        predictor.fit(np.arange(10), np.eye(10, dtype=bool))


def test_the_number_of_workers_changes_nothing(planted, tmp_path, monkeypatch):
    predictor, splits = make_predictor("fusion", planted[0]), random_splits(planted[1], trials=2)
    predictor.set_params(members=1)
    alone = split_scores(predictor, planted[1], splits)
    monkeypatch.setenv("NBSUPPORT_CACHE", str(tmp_path))
    with parallel_config(backend="threading"):
        together = split_scores(predictor, planted[1], splits, n_jobs=2)
    np.testing.assert_array_equal(together, alone)


def test_nor_does_the_number_of_cores(monkeypatch):
    """It takes a real network for the libraries to share a sum out among threads."""
    data, found = load("starter"), []
    labels, threads = data.labels("").annotated(), torch.get_num_threads()
    networks, truth = data.networks.reindex(labels.genes[:700]), labels.dense()[:500]
    for cores in (1, 2):
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", str(cores))
        torch.set_num_threads(cores)
        fusion = make_predictor("fusion", networks).set_params(members=2)
        found.append(fusion.fit(np.arange(500), truth).predict_proba(np.arange(500, 700)))
    torch.set_num_threads(threads)
    np.testing.assert_array_equal(*found)
