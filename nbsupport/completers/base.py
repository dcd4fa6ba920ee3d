"""What every completer looks like."""

from typing import Protocol, Self

from nbsupport.arrays import Array
from nbsupport.labels import Labels


class Completer(Protocol):
    """Scores every pair of a partly known genes x terms matrix.

    A completer gets its other inputs (the ontology, networks) when it is made. If `fit`
    also takes `context`, it is handed the same release's other aspects where a task has
    them. Otherwise it gets those as further columns.
    """

    def fit(self, known: Labels) -> Self:
        """Learn from one release's propagated annotations."""

    def predict(self, known: Labels) -> Array:
        """Float32 scores (genes, terms) for genes with the terms seen in `fit`."""


def shared(context: Labels | None, known: Labels) -> Labels | None:
    """The part of a context that can link the `known` genes: terms that two or more have."""
    if context is None:
        return None
    linking = context.reindex(known.genes, context.terms.difference(known.terms)).with_sizes(2)
    return linking if len(linking.terms) else None
