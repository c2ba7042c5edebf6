"""Tune an SVM and select its features, then score it on rows that the search never saw."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from swarmsvm import SVC, SwarmSearchCV

data = load_breast_cancer()
X, X_new, y, y_new = train_test_split(data.data, data.target, stratify=data.target, random_state=0)
search = SwarmSearchCV(make_pipeline(StandardScaler(), SVC()), select_features=True, random_state=0)
search.fit(X, y)

print(
    f"Tried {search.history_['n_evals'][-1]} candidates in {search.history_['seconds'][-1]:.2f} s"
)
print("Parameters:", ", ".join(f"{k}={v:.3g}" for k, v in search.best_params_.items()))
print(f"Kept {search.support_.sum()} of {X.shape[1]} features:")
print(" ", ", ".join(data.feature_names[search.support_]))
print(f"Search score {search.best_score_:.3f}; held-out accuracy {search.score(X_new, y_new):.3f}")
