"""The settings of the six classic models. The defaults are those of the published recipes.

A setting that several models have is described once, so that it means the same in all of them.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from despam.models.settings import ModelSettings, setting

CNN_WIDTHS = (3, 4, 5)

_min_count = partial(setting, help="Drop words found in fewer training messages.", at_least=1)
_seed = partial(setting, help="Seed that makes training repeat.", at_least=0, below=2**32)
_epochs = partial(setting, help="Most passes over the training data.", at_least=1)
_learning_rate = partial(
    setting,
    help="Step size of the optimiser. Without early stopping it falls to zero by the end.",
    above=0,
)
_class_weights = partial(setting, help="Weigh the rarer class up, so that both count alike.")
_patience = partial(
    setting,
    help="Stop after this many epochs without a better validation loss, and restore the best "
    "weights; 0 never stops early.",
    at_least=0,
)
_validation = partial(
    setting, help="Share of the training data kept for validation.", at_least=0, below=1
)
_embedding_size = partial(setting, help="Numbers in a word's vector.", at_least=1, below=4097)
_units = partial(setting, help="Width of the hidden layer.", at_least=1, below=4097)
_dropout = partial(setting, help="Share of units dropped in training.", at_least=0, below=1)


@dataclass(frozen=True, kw_only=True)
class BayesSettings(ModelSettings):
    subject_only: bool = setting(False, "Read only the subject line of a mail.")
    min_count: int = _min_count(1)
    stemmer: Literal["none", "final-s", "porter"] = setting("none", "How words are shortened.")
    extra_features: bool = setting(
        False, "Also note whether a message holds a number, a link, money or capitals."
    )
    pseudocount: float = setting(0.5, "Added to each word's count in each class.", above=0)


@dataclass(frozen=True, kw_only=True)
class SvmSettings(ModelSettings):
    kernel: Literal["linear", "rbf"] = setting("linear", "The SVM's kernel.")
    cost: float | None = setting(
        None, "The SVM's C; 0.1 for the linear kernel and 10 for rbf unless given.", above=0
    )
    gamma: float | None = setting(
        None, "How fast the rbf kernel falls off; scaled to the data unless given.", above=0
    )
    max_iterations: int = setting(1000, "Most iterations of the linear solver.", at_least=1)
    vocabulary: Path | None = setting(  # noqa: RUF009
        None, "File of the words to use (index, tab, word), in place of the corpus's own."
    )
    min_count: int = _min_count(2)
    seed: int = _seed(0)


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(ModelSettings):
    epochs: int = _epochs(4)
    batch_size: int = setting(64, "Messages in a training step.", at_least=1)
    learning_rate: float = _learning_rate(0.003)
    class_weights: bool = _class_weights(False)
    validation: float = _validation(0.2)
    patience: int = _patience(0)
    embedding_size: int = _embedding_size(32)
    min_count: int = _min_count(2)
    max_words: int = setting(10_000, "Keep only this many of the commonest words.", at_least=1)
    max_length: int = setting(200, "Read only this many words of a message.", at_least=1)
    seed: int = _seed(0)
    device: Literal["auto", "cpu", "cuda", "mps"] = setting(
        "auto", "Where to train; auto takes CUDA or MPS when present."
    )


@dataclass(frozen=True, kw_only=True)
class DenseSettings(NetworkSettings):
    epochs: int = _epochs(20)
    learning_rate: float = _learning_rate(0.002)
    class_weights: bool = _class_weights(True)
    patience: int = _patience(3)
    units: int = _units(32)
    dropout: float = _dropout(0.3)


@dataclass(frozen=True, kw_only=True)
class RnnSettings(NetworkSettings):
    units: int = _units(32)


@dataclass(frozen=True, kw_only=True)
class LstmSettings(RnnSettings):
    learning_rate: float = _learning_rate(0.008)


@dataclass(frozen=True, kw_only=True)
class CnnSettings(NetworkSettings):
    epochs: int = _epochs(8)
    learning_rate: float = _learning_rate(0.006)
    validation: float = _validation(0.1)
    embedding_size: int = _embedding_size(128)
    filters: int = setting(128, "Filters of each of the three widths.", at_least=1, below=4097)
    dropout: float = _dropout(0.5)
    word_dropout: float = setting(0.1, "Share of words hidden in training.", at_least=0, below=1)
    chinese_only: bool = setting(False, "Keep Chinese characters and drop all else.")
    word2vec: Path | None = setting(  # noqa: RUF009
        None, "File of word2vec vectors (text, or binary if named .bin), in place of training them."
    )
