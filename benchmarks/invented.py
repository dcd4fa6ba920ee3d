"""Input files of any size: real human annotations, and networks invented to fit them."""

from pathlib import Path

import numpy as np
import pandas as pd

import nbsupport
from nbsupport.datasets.releases import BUNDLED

ONTOLOGY = BUNDLED / "go.2019.obo.gz"
ANNOTATIONS = BUNDLED / "human.2019.gaf.gz"
#: Each network's share of the genes.
_COVERAGE = {"broad": 1.0, "middling": 0.5, "narrow": 0.25}
_EDGES_PER_GENE = 10


def write_study(folder: Path, genes: int) -> tuple[list[Path], Path]:
    """Three networks and a table of annotations, which covers up to 4 in 5 of the genes.

    Half of the edges join genes with a term in common, and the rest are random.
    """
    random, rows = np.random.default_rng(genes), nbsupport.read_annotations(ANNOTATIONS).rows
    rows = rows.loc[~rows["negated"], ["gene", "term", "evidence"]]
    real = random.permutation(rows["gene"].unique())[: genes * 4 // 5]
    names = np.array([*real, *(f"unknown{k}" for k in range(genes - len(real)))])
    rows, paths = rows[rows["gene"].isin(real)], []
    rows.to_csv(folder / "annotations.tsv", sep="\t", index=False)
    for name, share in _COVERAGE.items():
        inside = random.permutation(names)[: round(share * genes)]
        count = _EDGES_PER_GENE * len(inside) // 2
        shuffled = rows[rows["gene"].isin(inside)].sample(frac=1, random_state=random)
        partners = shuffled.groupby("term")["gene"].shift()
        alike = pd.concat([shuffled["gene"], partners], axis=1).dropna().to_numpy()[:count]
        edges = pd.DataFrame(np.vstack([alike, random.choice(inside, (count, 2))]))
        paths.append(folder / f"{name}.tsv")
        edges.to_csv(paths[-1], sep="\t", header=["gene1", "gene2"], index=False)
    return paths, folder / "annotations.tsv"


def write_edges(path: Path, lines: int) -> None:
    """A weighted edge list among 20,000 genes."""
    random = np.random.default_rng(lines)
    names = pd.Categorical([f"ENSP{k:011}" for k in range(20_000)])
    ends = {end: names[random.integers(len(names), size=lines)] for end in ("gene1", "gene2")}
    table = pd.DataFrame(ends).assign(weight=random.integers(150, 1000, lines))
    table.to_csv(path, sep="\t", index=False)


def write_gaf(path: Path, copies: int) -> None:
    """The human annotations, that many times over, each copy under new gene ids."""
    table = pd.read_csv(ANNOTATIONS, sep="\t", header=None, comment="!", dtype=str)
    path.write_text("!gaf-version: 2.1\n", encoding="utf-8")
    for copy in range(copies):
        renamed = table.copy()
        renamed[[1, 2]] += f"x{copy}"
        renamed.to_csv(path, sep="\t", header=False, index=False, mode="a")
