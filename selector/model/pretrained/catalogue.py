"""The encoders that `--embeddings auto` chooses among. A model file may download these, and no others."""

from collections.abc import Sequence

import chardet

# The better one of each pair comes first, and is four to seven times as slow.
ENGLISH = ("sentence-transformers/all-mpnet-base-v2", "sentence-transformers/all-MiniLM-L6-v2")
MULTILINGUAL = (
    "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
)
KNOWN = (*ENGLISH, *MULTILINGUAL)

_MUCH_TEXT_BYTES = 200_000  # about two minutes for the slower encoder, on two cores
_JUDGED_TEXTS, _JUDGED_CHARACTERS, _GROUPS = 400, 200, 10
_COMMON_WORD_SHARE = 0.15
_MAX_FOREIGN_SHARE = 0.1  # of the texts, and of their groups


def _has_foreign_letters(text: str) -> bool:
    return sum(character.isalpha() and not character.isascii() for character in text) > 1


def _reads_as_english(text: str) -> bool:
    """chardet goes by pairs of letters, which mislead where all texts repeat one phrase."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    words = text.split()
    n_common = sum(len(word) > 2 and word in ENGLISH_STOP_WORDS for word in words)
    return n_common > _COMMON_WORD_SHARE * len(words) or chardet.detect(text.encode())["language"] == "en"


def _is_english(texts: Sequence[str]) -> bool:
    """A short text does not show its language, so they are judged in groups, in the order of the file."""
    some = [text[:_JUDGED_CHARACTERS] for text in texts[:: len(texts) // _JUDGED_TEXTS + 1]]
    size = max(len(some) // _GROUPS, _JUDGED_TEXTS // _GROUPS)
    groups = [" ".join(some[start : start + size]) for start in range(0, max(len(some) - size, 0) + 1, size)]
    n_foreign = sum(not _reads_as_english(group) for group in groups)
    return max(n_foreign / len(groups), sum(map(_has_foreign_letters, some)) / len(some)) <= _MAX_FOREIGN_SHARE


def choose_encoders(texts: Sequence[str]) -> tuple[tuple[str, ...], str]:
    """In order of preference, and why."""
    is_english, is_much = _is_english(texts), sum(len(text.encode()) for text in texts) > _MUCH_TEXT_BYTES
    names = ENGLISH if is_english else MULTILINGUAL
    language = "English" if is_english else "other languages than English"
    return (names[1:], f"the faster one for {language}") if is_much else (names, f"the better one for {language}")
