"""What structure cannot show: where services keep a whole text, a link or a name; and HTML."""

import html
import re
from typing import Any

Object = dict[str, Any]

# A long post is cut in its own text, and so is a repost. The whole is under one of these.
_WHOLE = """extended_tweet note_tweet note_post retweeted_status retweeted_status_result
    retweetedTweet reblog""".split()
_CITED = ("referenced_tweets", "referenced_posts")
_TEXTS = ("full_text", "text", "rawContent", "content")
_WRAPPERS = ("legacy", "result", "tweet", "note_tweet_results")
_TWEET_MARKS = {"id_str", "author_id", "edit_history_tweet_ids", "edit_history_post_ids"}
_MARKS = {*_WHOLE, *_CITED, *_TWEET_MARKS, "includes", "text", "uri", "commit"}

_BLUESKY = re.compile(r"at://([\w:.-]+)/app\.bsky\.feed\.post/(\w+)")
_HTML = re.compile(r"</(?:p|a|div|span|b|i|em|strong)>|<br\s*/?>|\A<p>")
_BREAKS, _TAGS = re.compile(r"</p>\s*<p>|<br\s*/?>"), re.compile(r"</?[a-z][^<>]{0,2000}>")


def mended(post: Object) -> Object:
    """A JSON object, changed in place to have its whole text and its `permalink`."""
    if _MARKS.isdisjoint(post):
        return post
    post.pop("text_entities", None)  # Telegram has each text twice, and a styled one in parts.
    if _objects(parts := post.get("text")) and isinstance(parts, list):
        post["text"] = "".join(str(p.get("text", "") if isinstance(p, dict) else p) for p in parts)
    for key in _WHOLE:
        if key in post:
            _copy_text(post.pop(key), post)
    _resolve_repost(post, {})
    for includes in _objects(post.get("includes")):
        included = _objects(includes.pop("tweets", None)) + _objects(includes.pop("posts", None))
        originals = {str(original.get("id")): original for original in included}
        names = {str(u.get("id")): u.get("username") for u in _objects(includes.get("users"))}
        for one in _objects(post.get("data")):
            _resolve_repost(one, originals)
            one.setdefault("username", names.get(str(one.get("author_id"))))
    if link := _link(post):
        post["permalink"] = link
    return post


def without_html(text: str) -> str:
    """The text without tags and entities, if it is HTML."""
    if "<" in text and _HTML.search(text):
        return html.unescape(_TAGS.sub("", _BREAKS.sub("\n", text)))
    return text


def _objects(value: Any) -> list[Object]:
    return [x for x in (value if isinstance(value, list) else [value]) if isinstance(x, dict)]


def _text_slot(value: Any) -> tuple[Object, str] | None:
    """The object that holds the text, and its key there."""
    while isinstance(value, dict):
        for key in _TEXTS:
            if isinstance(value.get(key), str):
                return value, key
        value = next((value[key] for key in _WRAPPERS if key in value), None)
    return None


def _copy_text(original: Any, post: Object) -> None:
    if (source := _text_slot(original)) and (target := _text_slot(post)):
        target[0][target[1]] = source[0][source[1]]


def _resolve_repost(post: Object, originals: dict[str, Object]) -> None:
    for key in _CITED:
        for cited in _objects(post[key]) if key in post else []:
            if cited.get("type") in ("retweeted", "reposted"):
                _copy_text(originals.get(str(cited.get("id")), cited), post)


def _link(post: Object) -> str:
    if bluesky := _BLUESKY.fullmatch(str(post.get("uri", ""))):
        return bluesky.expand(r"https://bsky.app/profile/\1/post/\2")
    if "did" in post and isinstance(commit := post.get("commit"), dict) and "rkey" in commit:
        return f"https://bsky.app/profile/{post['did']}/post/{commit['rkey']}"
    if not _TWEET_MARKS.isdisjoint(post) and ("text" in post or "full_text" in post):
        number = str(post.get("id_str") or post.get("id"))
        return f"https://twitter.com/i/status/{number}" if number.isdecimal() else ""
    return ""
