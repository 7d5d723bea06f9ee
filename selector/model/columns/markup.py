"""The text that a reader sees in a cell of HTML."""

import html
import re
from html.parser import HTMLParser

MARKUP_CHARACTERS = 200_000  # of a page, whose styles may come before any text
# "<3", "<NAME>" and "x<y" are not markup: it takes a closing tag, or one of those that are written without one.
_MARKUP = re.compile(r"</[a-z][\w:-]*\s*>|<(?:br|hr|p|li|div)\s*/?>|<[a-z]+\s+[\w:-]+=|<!--|<!doctype|<!\[cdata", re.I)
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#x[0-9a-f]{1,6}|[a-z][a-z0-9]{1,30});", re.I)
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_UNSEEN = ("script", "style", "title")
_WITHIN_A_WORD = frozenset(
    ["a", "abbr", "b", "big", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span", "strike"]
) | {"strong", "sub", "sup", "u", "wbr"}
_TIMES_ESCAPED = 3  # exports often escape markup again


class _Reader(HTMLParser):
    """Not a parser that builds a tree, which can take minutes on a page of unclosed tags."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._is_unseen = False

    def _meet(self, tag: str, opens: bool) -> None:
        if tag in _UNSEEN:
            self._is_unseen = opens
        if tag not in _WITHIN_A_WORD:
            self.parts.append(" ")

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._meet(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._meet(tag, opens=False)

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self.parts.append(data)


def _without_tags(page: str) -> str:
    reader = _Reader()
    # Older Pythons raise an error on an unknown "<![", and take quadratic time in `close`, so a last tag flushes.
    reader.feed(_CDATA.sub("", page).replace("<![", "<!") + " <br>")
    return " ".join("".join(reader.parts).split())


def visible_text(cell: str) -> str:
    if "<" not in cell and "&" not in cell:
        return cell
    text = cell[:MARKUP_CHARACTERS]
    for _ in range(_TIMES_ESCAPED):
        text = _without_tags(text) if _MARKUP.search(text) else _ENTITY.sub(lambda one: html.unescape(one[0]), text)
    return text
