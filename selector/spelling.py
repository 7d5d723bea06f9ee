"""When two pieces of typed text count as the same."""

import unicodedata

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3040-\u30ff"
# Scripts written without spaces: Han, kana, Thai, Lao, Tibetan, Myanmar and Khmer.
UNSPACED = f"[{HAN}{KANA}\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]"


def fold(text: str) -> str:
    """The key under which names, categories and words match."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("\0", " ").split())


def tidy(text: str) -> str:
    """A label or name as we keep it: outer spaces trimmed, accents composed, nothing else."""
    return unicodedata.normalize("NFC", text.strip())
