"""An all-against-all search of protein sequences with HMMER's phmmer."""

import threading

import pandas as pd
import pyhmmer
from tqdm import tqdm

from nbsupport.arrays import in_threads
from nbsupport.storage.cache import cached


@cached
def search_sequences(sequences: pd.Series, *, progress: bool = False) -> pd.DataFrame:
    """Similar pairs with an E-value up to 10: `first`, `second`, `bits` and `evalue`.

    Each pair is aligned once, with the longer sequence as the query. That halves
    the work, which still grows with the square of the proteome.
    """
    ordered = sequences.sort_index().sort_values(key=lambda s: s.str.len(), kind="stable")
    amino, local = pyhmmer.easel.Alphabet.amino(), threading.local()
    texts = (pyhmmer.easel.TextSequence(name=name, sequence=s) for name, s in ordered.items())
    block = pyhmmer.easel.DigitalSequenceBlock(amino, (text.digitize(amino) for text in texts))

    def hits(query: int) -> list[tuple[str, str, float, float]]:
        if not hasattr(local, "pipeline"):
            local.pipeline = pyhmmer.plan7.Pipeline(amino, Z=len(block), E=10)
        local.pipeline.clear()
        found = local.pipeline.search_seq(block[query], block[:query])
        return [(block[query].name, hit.name, hit.score, hit.evalue) for hit in found.reported]

    queries = tqdm(range(1, len(block)), "Aligning", unit=" proteins", disable=not progress)
    pairs = [pair for pairs in in_threads(hits, queries) for pair in pairs]
    return pd.DataFrame(pairs, columns=["first", "second", "bits", "evalue"])
