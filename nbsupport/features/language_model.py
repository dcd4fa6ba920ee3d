"""Protein embeddings from the ESM-2 language model. This needs the `esm` extra."""

import pandas as pd
import torch
from tqdm import tqdm

from nbsupport.devices import fast_dtype, torch_device
from nbsupport.errors import UserError
from nbsupport.storage.cache import cached

MODEL = "facebook/esm2_t6_8M_UR50D"
_LONGEST = 1022


@cached
def esm_features(
    sequences: pd.Series, *, model: str = MODEL, device: str = "cpu", progress: bool = False
) -> pd.DataFrame:
    """Genes x dimensions: the last layer's mean over each protein's first 1,022 residues.

    `model` is a name on the Hugging Face hub, downloaded on first use, or a folder.
    """
    try:
        from transformers import AutoModel, AutoTokenizer, logging
    except ImportError as error:
        raise UserError("ESM-2 needs the esm extra: run `pip install transformers`.") from error
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    place = torch_device(device)
    try:
        tokenise = AutoTokenizer.from_pretrained(model)
        network = AutoModel.from_pretrained(model, add_pooling_layer=False, use_safetensors=True)
    except (OSError, ValueError, TypeError) as error:
        reason = str(error).partition("\n")[0]
        raise UserError(f"{model} cannot be loaded as an ESM-2 model. {reason}") from error
    network, rows = network.to(place, fast_dtype(place)), {}
    # In order of length, since torch prepares its routines anew for each new shape.
    ordered = sequences.str[:_LONGEST].sort_values(key=lambda s: s.str.len())
    with torch.no_grad():
        for gene in tqdm(ordered.index, "Embedding", unit=" proteins", disable=not progress):
            tokens = tokenise(ordered[gene], return_tensors="pt").to(place)
            residues = network(**tokens).last_hidden_state[0, 1:-1]
            rows[gene] = residues.float().mean(dim=0).cpu().numpy()
    return pd.DataFrame.from_dict(rows, orient="index").reindex(sequences.index)
