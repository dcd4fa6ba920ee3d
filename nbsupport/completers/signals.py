"""The clues that one release gives about each pair of a gene and a term that it lacks."""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from nbsupport.arrays import Array, Sparse
from nbsupport.completers.hierarchy import ancestors, childless, parents
from nbsupport.labels import Labels
from nbsupport.ontology import Ontology

_VOTERS = 200


class AnnotationSignals:
    """Counts from one release. Each public method gives a group of named signals.

    A signal is float32 and broadcasts to (genes, terms).
    """

    def __init__(self, known: Labels, ontology: Ontology | None) -> None:
        self.labels = known.matrix.astype(np.float32)
        self.parents = parents(known.terms, ontology)
        self.specific = self._specific(known)
        self.weight = gene_weights(known.matrix)
        self.rarity = rarity(known.matrix)
        # Against the mean term, since an invented past has smaller terms all round.
        sizes = self.labels.sum(axis=0) + 1
        self.size = np.log(sizes / sizes.mean())
        self.given_term = conditional(self.labels, self.labels, self.weight, prior=1)
        self.given_specific = conditional(self.specific, self.labels, self.weight, prior=2)
        self.above = ancestors(known.terms, ontology).astype(np.float32)
        self.given_ancestor = sparse.csr_array(self.above.multiply(self.given_term.T))

    def co_annotation(self, genes: Labels) -> dict[str, Array]:
        """How often the term goes with the gene's terms, of which rare ones count most."""
        share = shares(genes.matrix, self.rarity**2) @ self.given_term
        share[genes.matrix.nonzero()] = 0
        return {
            "given its terms": log_share(share),
            "given its specific terms": log_share(
                shares(self._specific(genes)) @ self.given_specific
            ),
        }

    def competition(self, co_annotation: dict[str, Array]) -> dict[str, Array]:
        """How good the gene's other candidates are. A fair one wins in a poor field."""
        share = co_annotation["given its terms"]
        return {
            "best candidate": share.max(axis=1, keepdims=True),
            "all candidates": np.log(np.exp(share).sum(axis=1, keepdims=True)),
        }

    def similar_genes(self, genes: Labels) -> dict[str, Array]:
        """A vote among the genes that have most of this gene's terms, and something more.

        A gene with nothing more, the gene itself included, says nothing of what comes next.
        """
        cover = (self.labels @ columns(shares(genes.matrix, self.rarity))).T
        return {"similar genes": self.vote(genes, cover * cover * cover * self.weight, _VOTERS)}

    def vote(self, genes: Labels, say: Array, voters: int) -> Array:
        """The vote of those with most `say`, (genes, the release's genes), who have more terms."""
        more = self.specific.sum(axis=1) - (self.specific @ columns(genes.matrix)).T
        votes = strongest(say * (more > 0) / np.sqrt(np.maximum(more, 1)), voters) @ self.labels
        return log_share(votes.toarray(), 1e-3)

    def hierarchy(self, genes: Labels) -> dict[str, Array]:
        """How rare the term is, how near to the gene's own, and how often that step is taken."""
        has, specific = columns(genes.matrix), self._specific(genes)
        count = self.parents.sum(axis=1).astype(np.float32)
        missing = self.above.sum(axis=1) - (self.above @ has).T
        return {
            "size": self.size,
            "parents known": ((self.parents @ has).T + (count == 0)) / np.maximum(count, 1),
            "ancestors missing": np.log(np.maximum(missing, 1)),
            "given its ancestors": log_share((self.given_ancestor @ has).T),
            "refines a term": log_share((specific @ self.given_ancestor.T).toarray()),
        }

    def _specific(self, genes: Labels) -> Sparse:
        return childless(genes.matrix, self.parents).astype(np.float32)


def conditional(given: Sparse, labels: Sparse, weight: Array, prior: float) -> Array:
    """Given terms x terms: the weighted share of the genes with the row that have the column.

    `prior` imaginary genes with no other term temper the smallest terms.
    """
    weighted = sparse.csr_array(given.multiply(weight[:, None]).T)
    table = (weighted @ labels).toarray()
    table /= weighted.sum(axis=1)[:, None] + prior
    return np.asarray(table)


def rarity(known: Sparse) -> Array:
    """ln(genes / genes with the term), kept finite and positive, (terms,)."""
    return np.asarray(np.log((known.shape[0] + 2) / (known.sum(axis=0) + 1), dtype=np.float32))


def shares(known: Sparse, weights: Array | float = 1.0) -> Sparse:
    """Each gene's terms, with those weights scaled to sum to 1."""
    return sparse.csr_array(normalize(sparse.csr_array(known.multiply(weights), dtype="f"), "l1"))


def columns(rows: Sparse) -> Array:
    """The transpose, dense and laid out so that a sparse matrix multiplies it quickly."""
    return np.asarray(rows.T.astype(np.float32).toarray(order="C"))


def gene_weights(known: Sparse) -> Array:
    """1 / sqrt(k) for each of k genes with identical terms, (genes,).

    Such genes were often annotated in one go, so they are not k separate witnesses.
    """
    tags = np.random.default_rng(0).integers(2**40, size=known.shape[1])
    _, group, sizes = np.unique(known @ tags, return_inverse=True, return_counts=True)
    return np.asarray(sizes[group] ** -0.5, dtype=np.float32)


def strongest(votes: Array, voters: int) -> Sparse:
    """Each row's largest votes, with any that tie, scaled to sum to 1."""
    votes, last = np.ascontiguousarray(votes, dtype=np.float32), max(votes.shape[1] - voters, 0)
    least = np.partition(votes, last, axis=1)[:, [last]]
    kept = np.divmod(np.flatnonzero((votes >= least) & (votes != 0)), votes.shape[1])
    return sparse.csr_array(normalize(sparse.csr_array((votes[kept], kept), votes.shape), "l1"))


def log_share(share: Array, floor: float = 1e-4) -> Array:
    """The logarithm, with a floor so that a share of 0 stays finite."""
    return np.asarray(np.log(share + np.float32(floor)))
