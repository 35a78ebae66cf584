import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict

import scratchfit as sf
from scratchcourse.compare import nested

FOLDS = KFold(5, shuffle=True, random_state=0)


def test_nested_predictions_equal_scikit_learns():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(50, 8))  # folds of equal size, so pooled and averaged errors agree
    y = X[:, 0] + rng.normal(size=50)
    alphas = [0.1, 3, 10, 30, 100]
    search = GridSearchCV(Ridge(), {"alpha": alphas}, cv=FOLDS, scoring="neg_mean_squared_error")
    actual = nested({str(alpha): sf.Ridge(alpha) for alpha in alphas}, X, y)
    assert actual == pytest.approx(cross_val_predict(search, X, y, cv=FOLDS))
