"""Network-based protein function prediction: the package under the book."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

# Training makes and frees large arrays at every step. Where the system offers huge pages,
# torch gets that memory sooner by asking for them.
if Path("/sys/kernel/mm/transparent_hugepage").is_dir():
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

# Imported on first use, so that the command line starts without NumPy or torch.
_HOMES = {
    "Annotations": "annotations",
    "Labels": "labels",
    "Networks": "networks",
    "Ontology": "ontology",
    "UserError": "errors",
    "coexpression_network": "readers.coexpression",
    "complete": "workflows.complete",
    "cross_validate": "evaluation.cross_validation",
    "embed": "workflows.embed",
    "load": "datasets.catalogue",
    "make_completer": "completers.catalogue",
    "make_predictor": "predictors.catalogue",
    "ppmi_profiles": "features.walk",
    "predict": "workflows.predict",
    "random_splits": "evaluation.splits",
    "read_annotations": "readers.annotations",
    "read_features": "readers.features",
    "read_networks": "readers.networks",
    "read_obo": "readers.obo",
    "temporal_split": "evaluation.temporal",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'nbsupport' has no attribute {name!r}")
    return getattr(import_module(f"nbsupport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
