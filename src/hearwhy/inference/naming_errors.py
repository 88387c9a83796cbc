"""The kind of a wrong word, as the Philadelphia Naming Test sorts them."""

from functools import cache
from typing import TYPE_CHECKING

from hearwhy.data.languages import language_code
from hearwhy.inference.transcript import ErrorType
from hearwhy.recognition.sounds import phones_of

if TYPE_CHECKING:
    from hearwhy.model.text_embedding import TextEmbedder

RELATED_FROM = 0.42  # the cosine of the two words' embeddings
SCHWAS = frozenset("əɐɚᵻ")
ENDINGS = ("", "s", "es", "ed", "ing")


def sounds_alike(said: str, target: str, language: str) -> bool:
    """They share the first phone, the last, or any two but a schwa."""
    own, wanted = (phones_of(each, language) for each in (said, target))
    if not own or not wanted:
        return False
    return own[0] == wanted[0] or own[-1] == wanted[-1] or len(set(own) & set(wanted) - SCHWAS) >= 2


def word_error(said: str, target: str, language: str) -> ErrorType:
    """`other` where there is no model of the words' meanings."""
    embedder = _embedder() if language_code(language) == "en" else None
    if embedder is None:
        return "other"
    if not all(_is_word(each, embedder) for each in said.replace("'", " ").split()):
        return "nonword"
    own, wanted = embedder([f"a {said}", f"a {target}"])
    is_alike = sounds_alike(said, target, language)
    if own @ wanted >= RELATED_FROM:
        return "mixed" if is_alike else "semantic"
    return "formal" if is_alike else "unrelated"


def _is_word(word: str, embedder: TextEmbedder) -> bool:
    """By the embedder's own vocabulary, which lacks the rarer words. Two of its words may make a compound."""

    def is_known(text: str) -> bool:
        forms = [f"{text}s", *(text.removesuffix(each) for each in ENDINGS)]
        return any(embedder.tokenizer.token_to_id(each) is not None for each in forms)

    return is_known(word) or any(is_known(word[:at]) and is_known(word[at:]) for at in range(4, len(word) - 3))


@cache
def _embedder() -> TextEmbedder | None:
    from hearwhy.model.text_embedding import TextEmbedder
    from hearwhy.networks.hub import Unavailable

    try:
        return TextEmbedder()
    except Unavailable:
        return None
