"""What is known in each aspect, under the user's choice of evidence codes."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from nbsupport.annotations import EXPERIMENTAL, NOT_CURATED, Annotations
from nbsupport.completers.base import shared
from nbsupport.errors import UserError, choose
from nbsupport.labels import Labels
from nbsupport.ontology import Ontology
from nbsupport.readers.gaf import EVIDENCE_CODES
from nbsupport.workflows.options import words

#: With fewer experimentally annotated genes, accuracy on them would be mostly noise.
_FEWEST_JUDGED = 30

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Knowledge:
    """One aspect's propagated labels.

    Attributes:
        aspect: BP, MF, CC, or "" for plain labels.
        known: The annotations that count.
        judged: Those that accuracy is scored on: the experimental ones, where there are enough.
        uncounted: Those whose evidence codes do not count.
        ruled_out: The pairs that NOT annotations exclude.
        codes: The evidence codes of `known`.
        judged_codes: The evidence codes of `judged`.
        context: The annotations that count in the other aspects.
    """

    aspect: str
    known: Labels
    judged: Labels
    uncounted: Labels
    ruled_out: Labels
    codes: frozenset[str]
    judged_codes: frozenset[str]
    context: Labels | None = None

    @property
    def title(self) -> str:
        """What to call this aspect in a report."""
        return self.aspect or "all terms"

    @property
    def basis(self) -> str:
        """What accuracy is scored on."""
        return "experimental" if self.judged_codes <= EXPERIMENTAL else "all counted"


def gather(
    annotations: Annotations,
    ontology: Ontology | None,
    aspect: str | None,
    evidence: str | Iterable[str] | None,
) -> list[Knowledge]:
    """The knowledge in the chosen aspect, or in each that the annotations have."""
    present = frozenset(annotations.rows["evidence"].unique())
    codes = _counted(words(evidence), present)
    known = annotations.labels(ontology, evidence=codes)
    if not known.matrix.nnz:
        raise UserError(
            "No annotation counts. ND, NOT and the roots never do, and IEA only if --evidence "
            f"names it. The file's codes are: {', '.join(sorted(present)) or 'none'}."
        )
    if ontology is None:
        aspects = annotations.rows.groupby("term")["aspect"].first()[known.terms]
    else:
        aspects = ontology.table["aspect"][known.terms]
    if aspect and not any(aspects):
        log.warning("Nothing says which terms are in %s, so all are used.", aspect)
    elif aspect and not (aspects := aspects[aspects == aspect]).size:
        raise UserError(f"No annotation that counts is in the aspect {aspect}.")
    experimental = annotations.labels(ontology, evidence=codes & EXPERIMENTAL)
    uncounted = annotations.labels(ontology, evidence=present - codes - {"ND"})
    ruled_out = annotations.ruled_out(ontology)
    found = []
    for name, terms in aspects.groupby(aspects):
        own, judged = (x.reindex(terms=terms.index).annotated() for x in (known, experimental))
        enough = len(judged.genes) >= min(_FEWEST_JUDGED, len(own.genes))
        if not enough and any(present):
            log.warning("Too few genes have experimental %s terms to score accuracy on.", name)
        judged, basis = (judged, codes & EXPERIMENTAL) if enough else (own, codes)
        context = shared(known, own)
        found.append(Knowledge(str(name), own, judged, uncounted, ruled_out, codes, basis, context))
    return found


def _counted(asked: list[str], present: frozenset[str]) -> frozenset[str]:
    if not asked:
        return present - NOT_CURATED
    if not any(present):
        raise UserError("--evidence needs annotations with evidence codes, such as a GAF.")
    groups = {code: {code} for code in sorted(EVIDENCE_CODES | present - {""})}
    groups |= {"EXPERIMENTAL": set(EXPERIMENTAL), "ALL": set(present)}
    chosen = (choose("evidence code", word.upper(), groups) for word in asked)
    return frozenset().union(*chosen) - {"ND"}


def term_names(terms: pd.Index, ontology: Ontology | None) -> pd.Series:
    """Each term's name, or "" where there is no ontology."""
    return (
        pd.Series("", terms) if ontology is None else ontology.names.reindex(terms, fill_value="")
    )
