"""The spellings under which an export knows each category, since neither target folds text as `spelling.fold` does."""

import re
from dataclasses import dataclass

from selector.model.features.categories import OrdinalEncoder, codes_by_category
from selector.model.model import Model
from selector.spelling import fold

_WHOLE_NUMBER = re.compile(r"[-+]?(0|[1-9][0-9]*)")
_TO_FULL_WIDTH = 0xFEE0


@dataclass
class Spellings:
    codes: dict[str, int]  # by folded spelling
    other: int  # the code of a rare or unseen category
    forms: dict[str, str]  # characters as they may be typed, and folded; case in ASCII and spaces aside


def spellings_of(model: Model, position: int) -> Spellings:
    known = model.encoders[OrdinalEncoder].state.columns[position]
    codes = {key: code for key, code in codes_by_category(known).items() if code < len(known.frequent)}
    codes |= {f"{key}.0": code for key, code in codes.items() if _WHOLE_NUMBER.fullmatch(key)}
    learned = "\n".join(known.frequent)
    capitals = {letter.upper() for letter in set(learned) if not letter.isascii()}
    # Chinese keyboards type full-width marks.
    is_wide = not learned.isascii()
    marks = {
        chr(ord(one) + _TO_FULL_WIDTH) for one in set(learned) if is_wide and "!" <= one <= "~" and not one.isalnum()
    }
    candidates = sorted({*capitals, *marks, *model.state.typed_forms}, key=lambda form: (-len(form), form))
    forms = {form: fold(form) for form in candidates if not form.isascii()}
    return Spellings(codes, len(known.frequent), {a: b for a, b in forms.items() if b and a != b and b in learned})
