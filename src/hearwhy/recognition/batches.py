"""Many pieces through a recogniser."""

from collections.abc import Iterable, Iterator, Sequence

from hearwhy.core.words import Word
from hearwhy.networks.parts.dense import onednn_if_faster
from hearwhy.parallel.resources import release_memory
from hearwhy.recognition.recogniser import Heard, Piece, Recogniser

BATCH_S, BATCH_PIECES = 150.0, 48  # each step of the decoder reads all its weights, however few pieces share it
PADDED_PIECES = 2
SORTED_S = 450.0
PADDING_S = 0.8  # what a recogniser puts around each piece


def recognise_all(recogniser: Recogniser, pieces: Iterable[tuple[int, Piece]]) -> Iterator[tuple[int, Heard]]:
    """In batches of like length, so not in order."""
    remaining = iter(pieces)
    for first in remaining:
        waiting = [first]
        seconds = 0.0
        for row, piece in remaining:
            waiting.append((row, piece))
            seconds += piece.audio.duration
            if seconds >= SORTED_S:
                release_memory()
                break
        waiting.sort(key=lambda pair: -pair[1].audio.duration)
        while waiting:
            _, longest = waiting[0]
            size = _batch_size(recogniser, longest)
            batch, waiting = waiting[:size], waiting[size:]
            with onednn_if_faster():
                recognised = recogniser.recognise([piece for _, piece in batch])
            yield from zip([row for row, _ in batch], recognised, strict=True)


def words_in_order(recogniser: Recogniser, pieces: Sequence[Piece]) -> Iterator[Sequence[Word]]:
    words = {at: heard.words for at, heard in recognise_all(recogniser, enumerate(pieces))}
    return (words[at] for at in range(len(pieces)))


def _batch_size(recogniser: Recogniser, longest: Piece) -> int:
    if recogniser.padded_s:  # a large model, each of whose pieces takes much memory
        return PADDED_PIECES
    return max(1, min(BATCH_PIECES, int(BATCH_S / (longest.audio.duration + PADDING_S))))
