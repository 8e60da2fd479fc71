"""What the starter makes of a mail's signals, on the first day and while examples lack them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from despam.message import Message, signals
from despam.models.online.features import slot_of
from despam.models.online.layer import Layer
from despam.models.online.weights import ham_counts, spam_counts

# Log-odds, set by reasoning: the corpora have next to no wanted mail of today with its header.
_WEIGHTS = {
    signals.NAME_MATCHES_DOMAIN: -2.6,
    signals.TEXT_NAMES_DOMAIN: -2.0,
    signals.IS_REPLY: -1.5,
    signals.FROM_LIST: -0.5,
    signals.SIGNED_BY_SENDER: -1.2,
    signals.SIGNED_BY_SERVICE: -0.7,
    signals.LINKS_TO_SENDER: -0.8,
    signals.REPLY_ELSEWHERE: 0.3,
    signals.LINK_SHORTENED: 0.3,
    signals.ARCHIVE_ATTACHMENT: 0.7,
    signals.LINK_SHOWS_OTHER_HOST: 0.7,
    signals.REPLY_TO_FREE_MAIL: 1.2,
    signals.HIDDEN_TEXT: 1.2,
    signals.LINK_TO_NUMBER: 1.5,
    signals.LINK_TO_THROWAWAY: 1.5,
    signals.LINK_POSES_AS_BRAND: 1.5,
    signals.RISKY_ATTACHMENT: 2.0,
    signals.NAME_SHOWS_OTHER_ADDRESS: 2.0,
    signals.DISGUISED_LETTERS: 2.0,
    signals.THROWAWAY_SENDER: 2.0,
    signals.FAILS_DMARC: 3.0,
    signals.POSES_AS_BRAND: 3.2,
}
_SLOTS = np.array(list(map(slot_of, _WEIGHTS)))
_IN_ORDER = np.array(list(_WEIGHTS.values()))
_EVIDENCE = 25  # A signal counts for half once this many examples have shown it.


@lru_cache(1024)
def weight_of(found: tuple[str, ...]) -> float:
    return sum(_WEIGHTS.get(signal, 0.0) for signal in found)


def unfaded_weights(mails: Sequence[Message], layers: Sequence[Layer], share: float) -> list[float]:
    """What each mail's signals add beyond the starter's `share`, since few examples had them.

    Only wanted examples fade a sign of a sound sender: without any, it would look like spam's.
    """
    packed = np.add.reduce([layer.table.take(_SLOTS) for layer in layers])
    shown = ham_counts(packed) + spam_counts(packed) * (_IN_ORDER > 0)
    beyond = np.maximum(_EVIDENCE / (_EVIDENCE + shown) - share, 0)
    weights = dict(zip(_WEIGHTS, (beyond * _IN_ORDER).tolist(), strict=True))
    return [sum([weights.get(signal, 0.0) for signal in mail.signals]) for mail in mails]
