"""A name that is said haltingly, with silences between its parts. Heard as they are, the parts become other words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from hearwhy.audio.pauses import find_pauses
from hearwhy.audio.splice import Splice
from hearwhy.core.audio import Audio
from hearwhy.core.tier import Span
from hearwhy.core.words import Word, plain_words
from hearwhy.measures.envelope import Envelope
from hearwhy.measures.syllables import count_nuclei
from hearwhy.recognition.recogniser import Heard
from hearwhy.recognition.sounds import find_sound, syllables_of

CLEAR_FROM = 0.6  # the recogniser's confidence. A join can spoil a word


def halts_in(heard: Heard, accepted: Sequence[str]) -> Splice:
    """Its pauses, if all its sound has no more syllables than one name. Two tries have more."""
    audio = heard.audio
    halts = Splice.of(Span(audio.offset + each.start, audio.offset + each.end) for each in find_pauses(audio).spans)
    most = max(syllables_of(name, heard.language) for name in accepted)
    return halts if halts and count_nuclei(Envelope.of(halts.joined(audio))) <= most else Splice()


def is_one_name(joined: Heard, broken: Heard, accepted: Sequence[str]) -> bool:
    """Without its halts it is as few words as a name, and is heard more surely. A wrong name must be heard clearly."""
    texts = [word.text for word in joined.words]
    if not 0 < len(texts) <= max(len(plain_words(name)) for name in accepted):
        return False
    is_accepted = any(find_sound(texts, name, joined.language).similarity == 1 for name in accepted)
    confidence = _confidence(joined.words)
    return confidence > _confidence(broken.words) and (is_accepted or confidence >= CLEAR_FROM)


def reopened(joined: Heard, halts: Splice, audio: Audio) -> Heard:
    """On the file's clock again."""
    spans = [halts.span_in_file(Span(word.start, word.end)) for word in joined.words]
    joined.words = [
        replace(word, start=span.start, end=span.end) for word, span in zip(joined.words, spans, strict=True)
    ]
    joined.audio = audio
    return joined


def _confidence(words: Sequence[Word]) -> float:
    return math.prod(word.confidence for word in words) if words else 0.0
