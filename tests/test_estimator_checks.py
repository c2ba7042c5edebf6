import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from swarmsvm import SVC, ColumnSelector, SwarmSearchCV, TableEncoder


def excused(estimator):
    """The checks that scikit-learn's own SVMs are excused from."""
    if isinstance(estimator, (TableEncoder, ColumnSelector)):
        return {}
    reason = "A weight is not the same as repeating a row: gamma='scale' and the folds see the rows."
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
@parametrize_with_checks(
    [
        SVC(),
        SVC(kernel="linear", probability=True),
        TableEncoder(),
        ColumnSelector(),
        SwarmSearchCV(SVC(), max_evals=20),
        SwarmSearchCV(SVC(), select_features=True, max_evals=20),
    ],
    expected_failed_checks=excused,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
