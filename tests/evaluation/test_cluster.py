import os

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge

from nbsupport import cross_validate, random_splits
from nbsupport.cluster import on_cluster
from nbsupport.predictors.adapter import FeaturePredictor
from nbsupport.predictors.controls import NeighbourVote


def test_a_dask_cluster_gives_the_same_table_even_if_a_worker_dies(planted, cluster, tmp_path):
    networks, labels = planted
    # joblib leaves any argument over a kilobyte with one worker, where it would die too.
    labels = labels.reindex(terms=[*labels.terms, *map(str, range(40))])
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


def test_large_features_reach_the_workers_with_no_warning(planted, cluster, recwarn):
    features = np.random.default_rng(0).random((120, 12_000))
    predictor, splits = FeaturePredictor(features, Ridge()), random_splits(planted[1], trials=2)
    with on_cluster(cluster):
        assert len(cross_validate({"ridge": predictor}, planted[1], splits)) == 2
    assert [str(warning.message) for warning in recwarn] == []
