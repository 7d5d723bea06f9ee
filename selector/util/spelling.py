"""When two pieces of typed text count as the same."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff"
# Scripts written without spaces: Han, kana, Thai, Lao, Tibetan, Myanmar and Khmer.
UNSPACED = f"[{HAN}{KANA}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]"


def normalize_text(text: str) -> str:
    """The key under which names, categories and words match."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return " ".join(folded.replace("\0", " ").split())


def tidy(text: str) -> str:
    """A label or name as we keep it: outer spaces trimmed, accents composed, nothing else."""
    return unicodedata.normalize("NFC", text.strip())


@lru_cache(maxsize=1 << 16)
def is_mark(character: str) -> bool:
    """Whether it belongs to the letter before it: an accent, a half-width voicing mark, or a later part in Hangul."""
    return unicodedata.category(character)[0] == "M" or character in "\uff9e\uff9f" or "\u1160" <= character <= "\u11ff"


def cluster_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each letter starts and stops, with the marks that `normalize_text` would join to it."""
    starts = [position for position in range(1, len(text)) if not is_mark(text[position])]
    return pairwise([0, *starts, len(text)])
