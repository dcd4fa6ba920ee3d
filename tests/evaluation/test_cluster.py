import os

import pandas as pd

from nbsupport import cross_validate, random_splits
from nbsupport.cluster import on_cluster
from nbsupport.predictors.controls import NeighbourVote


def test_a_dask_cluster_gives_the_same_table_even_if_a_worker_dies(planted, cluster, tmp_path):
    networks, labels = planted
    fuse, splits = tmp_path / "fuse", random_splits(labels, trials=4)

    class DiesOnce(NeighbourVote):
        def fit(self, genes, labels):
            if list(genes) == list(splits[2].train) and fuse.exists():
                fuse.unlink()
                os._exit(1)
            return super().fit(genes, labels)

    alone = cross_validate({"vote": DiesOnce(networks)}, labels, splits)
    fuse.touch()
    with on_cluster(cluster):
        spread = cross_validate({"vote": DiesOnce(networks)}, labels, splits)
    assert not fuse.exists()
    pd.testing.assert_frame_equal(spread, alone)
