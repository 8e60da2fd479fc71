"""Trains the `svm` model with scikit-learn, and turns its margins into log-odds."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC, LinearSVC

from despam.models.base import IsSpam, Scores
from despam.models.recipes import SvmSettings
from despam.models.word_model import Encoded

_SIGMOID_FOLDS = 3
_SLOPES = (0.1, 20.0)


def train_svm(
    bags: Encoded,
    vocabulary_size: int,
    is_spam: IsSpam,
    settings: SvmSettings,
    on_progress: Callable[[str], None],
) -> dict[str, NDArray[Any]]:
    matrix = csr_matrix(
        (np.ones(len(bags.indices)), bags.indices, np.append(0, bags.lengths.cumsum())),
        shape=(len(bags.lengths), vocabulary_size),
    ).sorted_indices()
    svm = _untrained(settings, float(bags.lengths.mean()))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(matrix, is_spam)
        # Margins on the training data are too sure of themselves, so the sigmoid needs others.
        if min(is_spam.sum(), (~is_spam).sum()) >= _SIGMOID_FOLDS:
            folds = StratifiedKFold(_SIGMOID_FOLDS, shuffle=True, random_state=settings.seed)
            margins = cross_val_predict(svm, matrix, is_spam, cv=folds, method="decision_function")
        else:
            margins = svm.decision_function(matrix)
    slope = _sigmoid_slope(margins, is_spam)
    bias = np.array(slope * svm.intercept_[0])
    if settings.kernel == "linear":
        if svm.n_iter_ >= settings.max_iterations:
            on_progress(f"Stopped at {svm.n_iter_} iterations, before it had converged")
        return {"weights": slope * svm.coef_[0], "bias": bias}
    holders = matrix[svm.support_].tocsc()
    return {
        "holders": holders.indices,
        "holder_starts": holders.indptr,
        "support_lengths": bags.lengths[svm.support_],
        "support_weights": slope * svm.dual_coef_.toarray()[0],
        "gamma": np.array(svm.gamma),
        "bias": bias,
    }


def _untrained(settings: SvmSettings, mean_length: float) -> Any:
    if settings.kernel == "linear":
        return LinearSVC(
            C=settings.cost or 0.1, max_iter=settings.max_iterations, random_state=settings.seed
        )
    # Two unrelated messages are about twice the mean length apart.
    return SVC(C=settings.cost or 10, gamma=settings.gamma or 1 / (2 * mean_length))


def _sigmoid_slope(margins: Scores, is_spam: IsSpam) -> float:
    """Platt's fit, through the origin. His softened targets keep the slope finite."""
    spam, ham = is_spam.sum(), (~is_spam).sum()
    targets = np.where(is_spam, (spam + 1) / (spam + 2), 1 / (ham + 2))

    def log_loss(slope: float) -> float:
        return float(np.sum(np.logaddexp(0, slope * margins) - targets * slope * margins))

    return float(minimize_scalar(log_loss, bounds=_SLOPES).x)
