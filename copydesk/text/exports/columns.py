"""Which field holds a post's text, which its link and which its author.

Values decide what can be the text. Depth and names only choose among those that can.
"""

import html
import re
from collections.abc import Sequence
from itertools import takewhile
from statistics import fmean
from typing import Any

from copydesk.text.exports.fields import Field, is_called, listed, narrowed
from copydesk.text.exports.posted import NoText, Reading
from copydesk.text.exports.services import without_html
from copydesk.text.exports.times import parse_time

PROSE_WORDS = 4  # on average. Names, places and labels have fewer.
MAX_RIVALS = 50  # that a field is compared with, so that time stays linear in their number

# Names as `steps_of` spells them. The higher wins between two fields at the same depth.
TEXT_NAMES = (
    dict.fromkeys("fulltext tweettext posttext rawcontent".split(), 3)
    | dict.fromkeys("text tweet tweets content message body post posts tweetcontent".split(), 2)
    | {"caption": 1}
)
# Patterns for the path from the post to a field, the best first.
_LINKS = ["permalink", "(post|tweet)url", "url", "link", r"\w*url"]
_WHO = "(post|tweet)?(auth?or|user|owner|sender|from|account|creator|poster|postedby|influencer)"
_AUTHORS = [
    ".*(screenname|username|handle|acct)",
    rf"{_WHO}(profile|meta)?\.?name|pagename",
    _WHO,
    rf"{_WHO}.*name|(your)?name",
    rf"{_WHO}\.?id(str)?|did",
]
OF_ANOTHER_POST = re.compile("thread|parent|quoted|retweeted|reply|conversation|mention|forward")


def text_fields(fields: Sequence[Field], reading: Reading) -> list[Field]:
    """Those that are most like a post's text. Several are a tie."""
    prose = list(filter(holds_prose, fields))
    if column := reading.choices.column:
        if called := [field for field in fields if is_called(field.name, column)]:
            return narrowed(called, lambda f: f.name == column, lambda f: -len(f.steps))
        fix = f"give --column, one of {listed(prose or fields)}"
        raise NoText(f"{reading.name}: no column or field {column!r}; {fix}")
    if not (found := prose or list(filter(_may_hold_short_texts, fields))):
        fix = f"give --column, one of {listed(fields)}"
        raise NoText(f"{reading.name}: nothing holds prose; {fix}")
    found = narrowed(
        found,
        lambda f: not any(_is_cut_from(f, other) for other in prose[:MAX_RIVALS]),
        lambda f: len(f.values) > 2,  # Posts are repeated, and a service's own message is not.
        lambda f: f.steps[-1] in TEXT_NAMES,
        lambda f: len(set(f.values)) > 1,
        lambda f: -len(f.steps),
        lambda f: TEXT_NAMES.get(f.steps[-1], 0),
    )
    # Most posts have a text of their own. A label or a second text has fewer values.
    most = max(len(set(field.values)) for field in found)
    copies: dict[str, Field] = {}  # A service may give a text both plain and as HTML.
    for field in found:
        if len(set(field.values)) >= 0.75 * most:
            copies.setdefault(html.unescape(without_html(" ".join(field.values))), field)
    return list(copies.values())


def link_field(fields: Sequence[Field], text: Field) -> Field | None:
    """The address of the post itself."""
    others = re.compile("image|media|photo|video|thumb|avatar|source|author|user|profile")
    own = [field for field in fields if not others.search(path_from(text, field))]
    unnamed = (f for f in own if f.name.isdecimal() and _all_match(r"https?://\S+", f))
    return _named(_LINKS, own, text) or next(unnamed, None)


def author_field(fields: Sequence[Field], text: Field) -> Field | None:
    """With no name to go by, handles: after an @, or in a table with no header."""
    short = [f for f in fields if f.path != text.path and _all_match(".{1,100}", f)]
    handles = (
        f
        for f in short
        if _all_match(r"@[\w.-]+", f) or (f.name.isdecimal() and _are_bare_handles(f))
        if not OF_ANOTHER_POST.search(path_from(text, f))
    )
    names = [field for field in short if not _all_match(r"-?\d+", field)]
    return _named(_AUTHORS, names, text) or next(handles, None) or _named(_AUTHORS, short, text)


def holds_prose(field: Field) -> bool:
    """Whether a field's values have words enough to be posts."""
    is_text = field.steps[-1] in TEXT_NAMES and 2 * len(set(field.values)) > len(field.values)
    return _words(field) >= (2 if is_text else PROSE_WORDS)


def stands_in_for(field: Field, other: Field, rows: Sequence[Any]) -> bool:
    """Whether just those rows have it that lack the other, as when two exports were joined."""
    having = list(filter(field.of, rows))
    return bool(having) and not any(map(other.of, having))


def path_from(text: Field, field: Field) -> str:
    """From the innermost object around both: "data.text", "data.user.name" -> "user.name"."""
    pairs = zip(field.steps[:-1], text.steps[:-1], strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
    return ".".join(field.steps[shared:])


def nearness(text: Field, field: Field) -> tuple[int, int]:
    """Highest beside the text, then in the objects around it, then in others within those."""
    return -path_from(text, field).count("."), len(field.steps)


def _named(patterns: Sequence[str], fields: Sequence[Field], text: Field) -> Field | None:
    """The field nearest to the text, among those that the first pattern with any match names."""
    paths = [(path_from(text, field), field) for field in fields if field.values]
    for pattern in patterns:
        found = [f for p, f in paths if re.fullmatch(pattern, p) and not OF_ANOTHER_POST.search(p)]
        if found:
            return max(found, key=lambda field: nearness(text, field))
    return None


def _all_match(pattern: str, field: Field) -> bool:
    return bool(field.values) and all(re.fullmatch(pattern, value) for value in field.values)


def _are_bare_handles(field: Field) -> bool:
    """A label or a language is one word too, but has few values."""
    is_varied = len(set(field.values)) > max(len(field.values) / 4, 3)
    return is_varied and _all_match(r"\w*[A-Za-z]\w*", field)


def _words(field: Field) -> float:
    """On average. A time counts for none."""
    values = field.values[:: len(field.values) // 50 + 1] or [""]
    return fmean(0 if parse_time(value) else len(without_html(value).split()) for value in values)


def _may_hold_short_texts(field: Field) -> bool:
    is_varied = len(set(field.values)) == len(field.values)
    return field.steps[-1] in TEXT_NAMES or not field.path or (is_varied and _words(field) > 1.5)


def _is_cut_from(field: Field, other: Field) -> bool:
    """Whether it is only the start of the field beside it, as a snippet is."""
    if field.path[:-1] != other.path[:-1] or len(field.values) != len(other.values):
        return False
    pairs = list(zip(field.values, other.values, strict=True))
    is_shorter = sum(len(whole) - len(part) for part, whole in pairs) > 0
    return is_shorter and all(whole.startswith(part.rstrip(".… ")) for part, whole in pairs)
