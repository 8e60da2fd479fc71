"""More mails from the same ones, so that the starter leans on no few words of any.

On texts, which have few words to spare, the same made it no better.
"""

import random
import re
from dataclasses import replace

from starter.sources import Sample

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+\s*|\s+")
_FEWEST_WORDS = 20
_SEARCHED = 5000  # Characters.
_SHARE_KEPT = 0.45


def with_variations(samples: list[Sample]) -> list[Sample]:
    chance, varied = random.Random(0), []
    for sample in samples:
        mail = sample.message
        words = _WORD.findall(mail.text, 0, _SEARCHED)
        if not mail.is_mail or len(words) <= _FEWEST_WORDS:
            continue
        thinned = "".join(word for word in words if chance.random() < _SHARE_KEPT)
        varied.append(sample._replace(message=replace(mail, text=thinned)))
        # The rest of a spam is often harmless filler, but all of a wanted mail is wanted.
        if not sample.is_spam:
            rest = "".join(words[chance.randint(len(words) // 4, len(words) * 2 // 3) :])
            varied.append(sample._replace(message=replace(mail, subject="", text=rest)))
    return samples + varied
