"""The GRNN as a scikit-learn regressor."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from absorblab.arrays import Array
from absorblab.learn import grnn


class GRNN(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Generalized regression neural network, with any number of outputs.

    `spread` is the distance at which a training point's weight has halved, as in MATLAB's
    `newgrnn`: one number, or one per input. Inputs are not scaled.
    """

    def __init__(self, spread: ArrayLike = 1.0) -> None:
        self.spread = spread

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, multi_output=True, y_numeric=True, dtype=float, copy=True)
        spread = np.asarray(self.spread, float)
        if spread.shape not in ((), X.shape[1:]) or not np.all(spread > 0):
            raise ValueError(
                f"spread must be one positive number, or {X.shape[1]} of them; got {self.spread!r}."
            )
        self.patterns_, self.targets_, self.spread_ = X, np.array(y, float), spread
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float)
        targets = self.targets_.reshape(len(self.targets_), -1)
        predicted = grnn.predict(self.patterns_, targets, X, self.spread_)
        return predicted.reshape(len(X), *self.targets_.shape[1:])
