import numpy as np
import pytest
from scipy import sparse

from nbsupport import Labels, UserError
from nbsupport.completers.context_signals import ContextSignals
from nbsupport.completers.controls import ConditionalProbability
from nbsupport.completers.hiding import hide, hide_in_context
from nbsupport.completers.network_signals import NetworkSignals
from nbsupport.completers.ranker import Ranker
from nbsupport.completers.signals import AnnotationSignals, gene_weights
from nbsupport.evaluation.completion import complete, gainers_ap
from nbsupport.evaluation.completion_task import CompletionTask


@pytest.fixture(scope="module")
def ranker(releases, tree):
    return Ranker(tree).fit(releases[1])


def test_scores_are_probabilities_that_respect_the_hierarchy(ranker, releases, tree):
    known = releases[1]
    scores = ranker.predict(known)
    child, parent = tree.parent_matrix(known.terms).nonzero()
    assert scores.min() >= 0
    assert scores.max() == scores[known.dense()].min() == 1
    assert (scores[:, parent] >= scores[:, child]).all()


def test_scores_add_up_to_the_number_of_freshly_hidden_pairs(ranker, releases, tree):
    left = hide(releases[1], tree, seed=99)
    hidden = (releases[1].matrix > left.matrix).toarray()
    pairs = ~left.dense() & hidden.any(axis=1, keepdims=True)
    assert ranker.predict(left)[pairs].sum() == pytest.approx(hidden.sum(), rel=0.2)


@pytest.fixture(scope="module")
def half_known(planted):
    """Half the genes lack their module's term, and their other term says nothing of it."""
    genes, modules, random = planted[0].genes, planted[1], np.random.default_rng(0)
    other = Labels.from_pairs(genes, [f"x{k}" for k in random.integers(3, size=120)])
    truth = sparse.hstack([modules.matrix, other.matrix], format="csr")
    shown = truth.toarray()
    shown[random.random(120) < 0.5, :4] = False
    known = Labels(genes, modules.terms.append(other.terms), sparse.csr_array(shown))
    return CompletionTask(known, truth)


def test_networks_find_what_annotations_cannot(planted, half_known):
    shuffled = planted[0].reindex(planted[0].genes[::-1])
    alone, helped = (
        gainers_ap(half_known, complete(Ranker(None, given), half_known.known))
        for given in (None, shuffled)
    )
    assert helped > alone + 0.2


@pytest.mark.parametrize("completer", [Ranker(), ConditionalProbability()])
def test_so_do_the_other_aspects_for_any_method(planted, half_known, completer):
    places = Labels(planted[1].genes, "place of " + planted[1].terms, planted[1].matrix)
    task = half_known.with_context(places.reindex(places.genes[::-1]))
    alone, helped = (
        gainers_ap(task, complete(completer, task.known, context))
        for context in (None, task.context)
    )
    assert helped > alone + 0.2


def test_scores_do_not_depend_on_the_number_of_cores(planted, half_known, monkeypatch):
    found = []
    for cores in ("1", "2"):
        monkeypatch.setenv("LOKY_MAX_CPU_COUNT", cores)
        found.append(complete(Ranker(networks=planted[0], rounds=1), half_known.known))
    np.testing.assert_array_equal(*found)


def test_an_earlier_release_is_enough_where_nothing_can_be_hidden(releases, tree):
    old, new = releases
    scores = complete(Ranker(tree, earlier=old, rounds=0), new)
    own_family = np.array([[t[:2] == f"t{i % 4}" for t in new.terms] for i in range(120)])
    assert scores[own_family].min() > scores[~own_family].max()


def test_a_genes_own_terms_never_reach_its_ridge_signal(planted):
    networks, labels = planted
    signals, gene = NetworkSignals(networks, labels.genes), labels.reindex(genes=["g000"])
    changed = Labels(labels.genes, labels.terms, labels.matrix[[1, *range(1, 120)]])
    before, after = (
        signals(gene, AnnotationSignals(release, None))["kernel ridge"]
        for release in (labels, changed)
    )
    # They count only towards the terms' means, as one gene in 120.
    assert np.sinh(after) / 50 == pytest.approx(np.sinh(before) / 50, abs=1 / 120)
    assert before.argmax() == 0


def test_only_genes_with_something_more_have_a_vote():
    known = Labels.from_pairs(list("123344"), list("aaabcd"))
    votes = AnnotationSignals(known, None).similar_genes(known)["similar genes"]
    assert np.exp(votes[0]) == pytest.approx([1, 1, 0, 0], abs=0.002)


def test_identical_genes_share_their_weight():
    known = Labels.from_pairs(list("12345"), list("aaaab"))
    assert gene_weights(known.matrix).tolist() == [0.5] * 4 + [1]


def test_a_misspelt_part_is_refused(releases):
    with pytest.raises(UserError, match="hierarchy"):
        Ranker(without=("heirarchy",)).fit(releases[0])


def test_context_signals_by_hand():
    """Of the three genes in the nucleus, one binds DNA. Their terms all differ."""
    known = Labels.from_pairs(list("1234"), ["binds DNA", "x", "y", "z"])
    context = Labels.from_pairs(list("123"), ["nucleus"] * 3).reindex(known.genes)
    found = ContextSignals(known, context, None).other_aspects(known)
    assert np.exp(found["given its other aspects"][:, 0]) == pytest.approx(
        [1 / 4, 1 / 4, 1 / 4, 0], abs=2e-4
    )
    assert np.exp(found["given their specific terms"][1, 0]) == pytest.approx(1 / 5, abs=2e-4)


def test_twins_in_two_aspects_are_hidden_together():
    genes, random = [f"g{i}" for i in range(200)], np.random.default_rng(0)
    twin = [gene for gene in genes if random.random() < 0.5]
    known = Labels.from_pairs([*genes, *twin], ["binding"] * 200 + ["kinase"] * len(twin))
    context = Labels.from_pairs(twin, ["phosphorylation"] * len(twin))
    left, around = hide_in_context(known, context, None)
    kept = left.reindex(terms=["kinase"]).dense()
    assert 0 < kept.sum() < len(twin)
    assert (kept == around.dense()).all()
