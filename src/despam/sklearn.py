"""Any of despam's models as a scikit-learn classifier of raw messages."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from despam.corpus.labels import LabelValues
from despam.corpus.options import ReadOptions
from despam.errors import ModelError
from despam.extras import needs_extra
from despam.message import Message, RawMessage, parse
from despam.models.base import IncrementalModel, IsSpam, Scores
from despam.models.registry import MODEL_NAMES, create_model, model_class

with needs_extra("workbench"):
    from scipy.special import expit
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.validation import check_is_fitted

Messages = Iterable[RawMessage]

# The methods take scikit-learn's names, X and y: it routes any other argument as metadata.
# ruff: noqa: N803


class SpamClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes texts (str) or mails (bytes), and any two labels.

    Other keywords are the model's settings, which a grid search can vary like any parameter:

        GridSearchCV(SpamClassifier("svm", min_count=1), {"cost": [0.1, 1]}).fit(texts, labels)

    After `fit`, `model_` is the trained model, which `despam.models.file.save_model` can save.
    """

    def __init__(self, model: str = "online", **settings: Any) -> None:
        self.model = model
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"model": self.model, **self._settings}

    def set_params(self, **parameters: Any) -> Self:
        self.model = parameters.pop("model", self.model)
        self._settings = self._settings | parameters
        return self

    def fit(self, X: Messages, y: ArrayLike) -> Self:
        model = create_model(self.model, **self._settings)
        classes = _two_classes(y)
        model.fit(*_examples(X, y, classes))
        self.model_, self.classes_ = model, classes
        return self

    def _can_learn(self) -> bool:
        return self.model in MODEL_NAMES and issubclass(model_class(self.model), IncrementalModel)

    @available_if(_can_learn)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Messages, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Learn more examples. A first call that lacks one of the labels needs `classes`."""
        if not hasattr(self, "model_"):
            known = _two_classes(y if classes is None else classes)
            self.model_, self.classes_ = create_model(self.model, **self._settings), known
        if not isinstance(self.model_, IncrementalModel):
            raise ModelError(f"this classifier was fitted as {self.model_.name}; fit it again")
        self.model_.learn(*_examples(X, y, self.classes_))
        return self

    def decision_function(self, X: Messages) -> Scores:
        """The log-odds of `classes_[1]`, which is spam for "ham" and "spam", or 0 and 1."""
        check_is_fitted(self)
        scores = self.model_.score(_parsed(X))
        return scores if _spam_position(self.classes_) else -scores

    def predict_proba(self, X: Messages) -> Scores:
        scores = self.decision_function(X)
        return np.column_stack([expit(-scores), expit(scores)])

    def predict(self, X: Messages) -> NDArray[Any]:
        check_is_fitted(self)
        spam = _spam_position(self.classes_)
        return self.classes_[np.where(self.model_.score(_parsed(X)) > 0, spam, 1 - spam)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags


def _two_classes(labels: ArrayLike) -> NDArray[Any]:
    found = np.asarray(labels).ravel()
    distinct = list(dict.fromkeys(found.tolist()))
    if any(label is None or str(label) in ("nan", "<NA>") for label in distinct):
        raise ModelError("a label is missing; drop its row, or fill it in")
    if len(distinct) != 2:
        raise ModelError(f"two labels are needed, one for spam and one for ham, not {distinct[:5]}")
    return np.unique(found)


def _spam_position(classes: NDArray[Any]) -> int:
    """The later label, as in scikit-learn, unless the words say otherwise ("junk" and "ok")."""
    first, second = map(LabelValues(ReadOptions()).get, classes)
    return int(first == second or not (first == "spam" or second == "ham"))


def _examples(raw: Messages, y: ArrayLike, classes: NDArray[Any]) -> tuple[list[Message], IsSpam]:
    messages, labels = _parsed(raw), np.asarray(y).ravel()
    if len(messages) != len(labels):
        raise ModelError(f"there are {len(messages)} messages but {len(labels)} labels")
    if unknown := set(labels.tolist()) - set(classes.tolist()):
        raise ModelError(f"the label {unknown.pop()!r} is not one of {classes.tolist()}")
    return messages, labels == classes[_spam_position(classes)]


def _parsed(raw: Messages) -> list[Message]:
    if isinstance(raw, RawMessage):
        raise ModelError("give a list of messages, not one message")
    column = np.asarray(raw if hasattr(raw, "shape") else list(raw), object)
    if column.shape[1:] not in ((), (1,)):
        raise ModelError(f"give one column of messages, not a table of shape {column.shape}")
    for row, message in enumerate(column.flat):
        if not isinstance(message, RawMessage):
            raise ModelError(f"row {row} is {message!r}, not a text (str) or a mail (bytes)")
    return list(map(parse, column.flat))
