import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmsvm import (
    SVC,
    SVR,
    ColumnSelector,
    FalkSVC,
    FalkSVCCV,
    NuSVC,
    NuSVR,
    OneClassSVM,
    ProjectionTwinSVC,
    SwarmSearchCV,
    TableEncoder,
    TwinSVC,
    WeightedNB,
    WeightShareSelector,
)


def excused(estimator):
    """The checks that scikit-learn's own SVMs are excused from."""
    if (
        isinstance(estimator, (TableEncoder, ColumnSelector))
        or getattr(estimator, "weights", "swarm") != "swarm"
    ):
        return {}
    reason = (
        "A weight is not the same as repeating a row: gamma='scale' and the folds see the rows."
    )
    checks = {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }
    if isinstance(estimator, NuSVC):
        checks["check_class_weight_classifiers"] = "class_weight is ignored."
    return checks


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
@parametrize_with_checks(
    [
        SVC(),
        SVC(kernel="linear", probability=True),
        SVC(kernel="precomputed"),
        NuSVC(),
        SVR(),
        NuSVR(),
        OneClassSVM(),
        SwarmSearchCV(SVR(), max_evals=20),
        TableEncoder(),
        FalkSVC(n_neighbors=30),
        FalkSVC(n_neighbors=30, probability=True, route="center"),
        FalkSVCCV(n_neighbors=[40], C=[1, 4], gamma_quantile=0.5, n_neighborhoods=2),
        TwinSVC(),
        TwinSVC(kernel="linear", loss="squared"),
        ProjectionTwinSVC(n_directions=2),
        WeightShareSelector(TwinSVC(kernel="linear")),
        WeightedNB(max_evals=200, n_runs=2),
        WeightedNB(weights="uniform"),
        WeightedNB(weights="accuracy"),
        ColumnSelector(),
        SwarmSearchCV(SVC(), max_evals=20),
        SwarmSearchCV(SVC(), select_features=True, max_evals=20),
    ],
    expected_failed_checks=excused,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
