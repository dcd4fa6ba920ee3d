"""The predictors, by name."""

from dataclasses import replace
from typing import Any

import pandas as pd

from nbsupport.errors import UserError, choose
from nbsupport.features.catalogue import embed_networks
from nbsupport.features.deepnf import deepnf_embedding
from nbsupport.features.recipes import RECIPES
from nbsupport.networks import Networks
from nbsupport.predictors.adapter import FeaturePredictor
from nbsupport.predictors.base import Predictor
from nbsupport.predictors.controls import Frequency, NeighbourVote
from nbsupport.predictors.genemania import GeneMANIA
from nbsupport.predictors.svm import ROUGH, TermSVMs


def make_predictor(
    name: str,
    networks: Networks,
    *,
    features: dict[str, pd.DataFrame] | None = None,
    seed: int = 0,
    device: str = "cpu",
    progress: bool = False,
) -> Predictor:
    """An unfitted predictor with its default settings and its label-free inputs.

    Only fusion takes `features`: named tables, such as ESM-2 embeddings, indexed by gene.
    """
    if features and name != "fusion":
        raise UserError(f"Only fusion can use {', '.join(features)}, and {name} cannot.")

    def svms(**options: Any) -> Predictor:
        vectors = embed_networks(name, networks, seed=seed, device=device, progress=progress)
        return FeaturePredictor(vectors, TermSVMs(seed=seed, **options))

    def fusion() -> Predictor:
        # These import torch, which the other methods do without once features are cached.
        from nbsupport.features.similarity import Similarities
        from nbsupport.predictors.fusion import Fusion

        return Fusion(Similarities(networks, features or {}, device), seed=seed)

    ways = {
        "fusion": fusion,
        "deepnf": svms,
        "mashup": svms,
        "genemania": lambda: GeneMANIA(networks, seed=seed),
        "untrained": svms,
        # The classes overlap almost wholly, and an exact solution can take minutes.
        "degree": lambda: svms(tolerance=ROUGH),
        "neighbours": lambda: NeighbourVote(networks),
        "frequency": Frequency,
    }
    return choose("method", name, ways)()


def published_deepnf(
    networks: Networks, architecture: str, *, epochs: int = 10, seed: int = 0, device: str = "cpu"
) -> Predictor:
    """deepNF with its authors' 2017 recipe, for at most that many epochs."""
    recipe = replace(RECIPES["2017"], epochs=epochs)
    embedding = deepnf_embedding(
        networks, architecture=architecture, recipe=recipe, seed=seed, device=device
    )
    return FeaturePredictor(embedding.features, TermSVMs(seed=seed))
