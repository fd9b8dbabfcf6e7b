"""Posts in JSON or JSON Lines: Twitter's APIs and archive, Bluesky, Mastodon, or plain records."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from copydesk.text.errors import InputError
from copydesk.text.exports.headers import LINKS, TEXTS, plain_name, time_names
from copydesk.text.exports.posted import Posted
from copydesk.text.exports.times import parse_time
from copydesk.text.groups import is_json

MAX_DEPTH = 8  # of the lists and wrappers around a post

_ASSIGNMENT = re.compile(r"\s*window\.[\w.]+\s*=\s*")
# What holds a post, or a list of them, without being one.
_WRAPPERS = (
    "data tweet tweets statuses posts post feed commit record value items results messages".split()
)
_STRING = re.compile(r'"(?:[^"\\]|\\["\\/nrt]|\\u[0-9a-f]{4})*"')
_BREAKS, _TAGS = re.compile(r"</p>\s*<p>|<br\s*/?>"), re.compile(r"</?[a-z][^<>]{0,2000}>")
_BLUESKY = re.compile(r"at://([\w:.-]+)/app\.bsky\.feed\.post/(\w+)")

Record = dict[str, Any]


def is_feed(head: Sequence[str]) -> bool:
    """A post may open with a bracket too: '["Dam bursts"] says mayor'."""
    first = next((line.strip() for line in head if line.strip()), "")
    if len(filled := [line for line in head if line.strip()]) > 1 and all(
        map(_STRING.fullmatch, filled)
    ):
        return any("\\" in line for line in filled)  # Quotations, or strings with escapes.
    is_prose = first[:2] == '["' and first[-1] not in '],"'
    return (is_json(first) and not is_prose) or first == "[]" or bool(_ASSIGNMENT.match(first))


def feed_posts(lines: Iterator[str], name: str, column: str | None) -> Iterator[Posted]:
    fields, count = [plain_name(column)] if column else TEXTS, 0
    found, other = False, None
    for line, value in _values(lines, name):
        for item in _unwrapped(value, {}, fields, f"{name}, line {line or 1}"):
            count += 1
            where = f"{name}, line {line}" if line else f"{name}, post {count}"
            if isinstance(item, str):
                yield Posted(item, line or count)
            elif (text := _text(item, fields)) is None:
                other = other or item  # Streams also hold counts, likes and deletions.
            else:
                found = True
                stamp = str(_field(item, time_names(map(plain_name, item))) or "")
                yield Posted(text, line or count, parse_time(stamp, where), _link(item))
    if other and not found:
        names = ", ".join(repr(key[:30]) for key in list(other)[:12])
        cause = f"no field {column!r}" if column else "no field is known to hold the text"
        raise InputError(f"{name}: {cause}; give --column, one of {names}")


def _values(lines: Iterator[str], name: str) -> Iterator[tuple[int, Any]]:
    """Each line's value with its number, or the whole document with 0."""
    numbered = ((number, line) for number, line in enumerate(lines, 1))
    start, first = next((number, line) for number, line in numbered if line.strip())
    first = first[match.end() :] if (match := _ASSIGNMENT.match(first)) else first
    if first.strip()[:1] + first.strip()[-1:] not in ("{}", '""'):
        text = "\n".join(chain([first], (line for _, line in numbered)))
        yield 0, _parsed(text.rstrip().removesuffix(";"), name, start)
        return
    for number, line in chain([(start, first)], numbered):
        if line.strip():
            yield number, _parsed(line, name, number)


def _parsed(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno - 1}: bad JSON: {error.msg}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}, line {line}: JSON too deep, or a number too long") from error


def _unwrapped(
    value: Any, outer: Record, fields: Sequence[str], where: str, depth: int = 0
) -> Iterator[Record | str]:
    """The posts within a value, each with the fields of what wraps it."""
    if depth > MAX_DEPTH:
        raise InputError(f"{where}: posts nested more than {MAX_DEPTH} deep")
    if isinstance(value, list):
        if value and isinstance(value[0], list) and not _records(value[0]):
            raise InputError(f"{where}: rows with no field names; save them as records")
        for item in value:
            yield from _unwrapped(item, outer, fields, where, depth + 1)
    elif isinstance(value, dict):
        inner = next((key for key in _WRAPPERS if isinstance(value.get(key), dict | list)), None)
        own = _field({key: value[key] for key in value if key != inner}, fields)
        # Beside a list of posts, "message" is the service's own.
        if inner and (own is None or (isinstance(value[inner], list) and _records(value[inner]))):
            shared = {key: value[key] for key in ("uri", "did", "rkey") if key in value}
            if isinstance(includes := value.get("includes"), dict):
                listed = _records(includes.get("tweets"))
                shared["includes"] = {str(tweet.get("id")): tweet for tweet in listed}
            yield from _unwrapped(value[inner], outer | shared, fields, where, depth + 1)
        else:
            yield value | outer
    elif isinstance(value, str):
        yield value
    elif value is not None:
        raise InputError(f"{where}: {value!r} is no post")


def _records(value: Any) -> list[Record]:
    return [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, dict)]


def _scalar(value: Any) -> Any:
    """MongoDB wraps a date, and Telegram keeps a text in parts."""
    if isinstance(value, list) and any(isinstance(part, str) for part in value):
        return "".join(
            str(part.get("text", "") if isinstance(part, dict) else part) for part in value
        )
    return value.get("$date") if isinstance(value, dict) else value


def _field(record: Record, names: Sequence[str]) -> Any:
    plain = {plain_name(key): _scalar(value) for key, value in record.items()}
    return next(
        (plain[name] for name in names if isinstance(plain.get(name), str | int | float)), None
    )


def _text(post: Record, fields: Sequence[str]) -> str | None:
    """The whole text. A retweet's own is cut, so it is that of the original."""
    known = post.get("includes") if isinstance(post.get("includes"), dict) else {}
    originals = _records(post.get("retweeted_status")) + _records(post.get("reblog"))
    for cited in _records(post.get("referenced_tweets")):
        if cited.get("type") == "retweeted":
            originals += _records((known or {}).get(str(cited.get("id")), cited))
    for record in [*originals, post]:
        for part in [
            *_records(record.get("extended_tweet")),
            *_records(record.get("note_tweet")),
            record,
        ]:
            if (text := _field(part, fields)) is not None:
                text = str(text).encode(errors="replace").decode()  # A cut can halve an emoji.
                if part.get("content") == text and text.startswith("<p>"):
                    return html.unescape(_TAGS.sub("", _BREAKS.sub("\n", text)))
                return text
    return None


def _link(post: Record) -> str:
    if bluesky := _BLUESKY.fullmatch(str(post.get("uri"))):
        return bluesky.expand(r"https://bsky.app/profile/\1/post/\2")
    if "did" in post and "rkey" in post:
        return f"https://bsky.app/profile/{post['did']}/post/{post['rkey']}"
    is_tweet = {"id_str", "author_id", "edit_history_tweet_ids"} & set(post)
    if is_tweet and (number := str(post.get("id_str") or post.get("id"))).isdecimal():
        return f"https://twitter.com/i/status/{number}"
    return str(_field(post, LINKS) or "")
