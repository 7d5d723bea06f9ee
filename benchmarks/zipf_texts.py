"""Made-up English and Chinese messages that cost as much to read as real ones.

Words, and the syllables or characters that they are made of, follow Zipf's law. Common words are short, some words
go together, sentences have capitals and signs, and nearly every row is distinct.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

N_CLASSES = 4
N_WORDS = 200_000
MEDIAN_WORDS = 18  # in a message
SHARE_IN_PHRASES = 0.3  # of words, which follow from the word before
SHARE_ON_TOPIC = 0.12  # of words, which are among their class's favourites
TOPIC_WORDS = 400


@dataclass
class Language:
    syllables: list[str]  # the commonest first
    most_syllables: int  # in a word
    endings: dict[str, float]  # what may follow a word, with its share
    full_stop: str


def _english_syllables() -> list[str]:
    onsets = ["", *"tsrnlcdmpbhfgwvk", "th", "st", "pr", "ch", "tr", "sh"]
    vowels = [*"eaiou", "ea", "ou"]
    codas = ["", *"nrstld", "ng"]
    return [onset + vowel + coda for coda in codas for onset in onsets for vowel in vowels]


def _chinese_characters() -> list[str]:
    """The 3,755 common characters of GB 2312."""
    codes = [bytes([0xB0 + position // 94, 0xA1 + position % 94]) for position in range(3_755)]
    return np.random.default_rng(0).permutation([code.decode("gb2312") for code in codes]).tolist()


LANGUAGES = {
    "English": Language(
        _english_syllables(), 4, {" ": 0.905, ", ": 0.05, ". ": 0.03, "'s ": 0.008, "’s ": 0.004, " & ": 0.003}, "."
    ),
    "Chinese": Language(_chinese_characters(), 3, {"": 0.84, "，": 0.11, "。": 0.03, "！": 0.01, " ": 0.01}, "。"),
}


def _zipf(random: np.random.Generator, n_ranks: int, size: int | tuple[int, int]) -> np.ndarray:
    weights = 1 / (np.arange(n_ranks) + 2.7) ** 1.1
    return random.choice(n_ranks, size, p=weights / weights.sum())


def _vocabulary(language: Language) -> np.ndarray:
    random = np.random.default_rng(0)
    parts = np.array(language.syllables)[_zipf(random, len(language.syllables), (3 * N_WORDS, language.most_syllables))]
    lengths = 1 + random.binomial(language.most_syllables - 1, np.log(np.arange(1, len(parts) + 1)) ** 1.5 / 60)
    words = dict.fromkeys("".join(word[:length]) for word, length in zip(parts.tolist(), lengths, strict=True))
    return np.array(list(words)[:N_WORDS], dtype=object)


def messages(language_name: str, n_rows: int, seed: int) -> pd.DataFrame:
    """Columns `text` and `label`. The language's words and topics are the same for every seed."""
    language = LANGUAGES[language_name]
    vocabulary = _vocabulary(language)
    rules = np.random.default_rng(1)
    followers = _zipf(rules, len(vocabulary), len(vocabulary))
    topics = rules.integers(100, 20_000, (N_CLASSES, TOPIC_WORDS))

    random = np.random.default_rng(seed)
    y = random.integers(N_CLASSES, size=n_rows)
    lengths = 2 + random.lognormal(np.log(MEDIAN_WORDS - 2), 0.5, n_rows).astype(int)
    n_words = lengths.sum()
    ranks = _zipf(random, len(vocabulary), n_words)
    on_topic = np.flatnonzero(random.random(n_words) < SHARE_ON_TOPIC)
    ranks[on_topic] = topics[y.repeat(lengths)[on_topic], _zipf(random, TOPIC_WORDS, len(on_topic))]
    in_phrases = np.flatnonzero(random.random(n_words) < SHARE_IN_PHRASES)
    ranks[in_phrases] = followers[ranks[in_phrases - 1]]

    endings = random.choice(np.array(list(language.endings), dtype=object), n_words, p=list(language.endings.values()))
    stops = lengths.cumsum()
    endings[stops - 1] = language.full_stop
    pieces = np.column_stack([vocabulary[ranks], endings]).ravel().tolist()
    starts = stops - lengths
    texts = ["".join(pieces[2 * start : 2 * stop]).capitalize() for start, stop in zip(starts, stops, strict=True)]
    return pd.DataFrame({"text": texts, "label": np.array([f"topic_{label}" for label in range(N_CLASSES)])[y]})
