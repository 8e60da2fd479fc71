"""Trains the starter and writes it into the package: python -m starter.build"""

from itertools import compress
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from benchmarks.corpora import parser
from despam.models.online.starter import KINDS, PATH, Starter
from starter.calibration import calibrate
from starter.fitting import Design, known_words
from starter.sources import FOLDS, Sample, Source, load_sources
from starter.variations import with_variations
from starter.weighting import with_languages

_LARGEST_WEIGHT = 8.0  # Larger ones are cut, so that a byte holds the rest finely enough.


def train(sources: list[Source]) -> tuple[Starter, list[Starter]]:
    """The starter from all sources, and for each fold one from the sources of the other folds."""
    samples = with_languages([sample for source in sources for sample in source.samples()])
    fold_of = {source.name: source.fold for source in sources}

    def in_each_fold(samples: list[Sample]) -> list[np.ndarray]:
        folds = np.array([fold_of[sample.source] for sample in samples])
        return [folds != fold for fold in range(FOLDS + 1)]

    starters = [
        Starter({"known_words": known_words(list(compress(samples, is_used)))})
        for is_used in in_each_fold(samples)
    ]
    for is_mail, kind in enumerate(KINDS):
        fitted = with_variations(samples) if is_mail else samples
        design = Design(fitted, bool(is_mail))
        for starter, is_used in zip(starters, in_each_fold(fitted), strict=True):
            weights = np.rint(design.fit(is_used) / _LARGEST_WEIGHT * 127)
            starter.tensors[f"{kind}_weights"] = weights.clip(-127, 127).astype(np.int8)
        calibrate(starters, sources, bool(is_mail))
    return starters[FOLDS], starters[:FOLDS]


def main(data: Path) -> None:
    starter, _ = train(load_sources(data))
    PATH.write_bytes(save(starter.tensors))
    print(f"Wrote {PATH.stat().st_size / 1e6:.1f} MB to {PATH}")


if __name__ == "__main__":
    main(parser(__doc__).parse_args().data)
