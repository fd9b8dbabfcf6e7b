"""Turn the examples in this folder into the rows that `copydesk train editor` reads.

    python training/write/rows.py OUT [--corpus DIR]

`made-up/` needs nothing else. `marks/` holds labels without their text, which is its publishers':
they are joined to the sentences under DIR/news and the posts in DIR/labelled.
"""

import hashlib
import html
import json
import re
from argparse import ArgumentParser
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from copydesk.editor.checks import stems
from copydesk.editor.posts import straightened
from copydesk.editor.training.brackets import Bracketed
from copydesk.text.files import stream_lines, write_lines

HERE = Path(__file__).parent
FIGURE_MARKS = {"?": "feared", "!": "denied", "~": "partial"}


def fields(pattern: str, separator: str) -> Iterator[list[str]]:
    for path in sorted(HERE.glob(pattern)):
        lines = filter(str.strip, stream_lines(path))
        yield from ([field.strip() for field in line.split(separator)] for line in lines)


def made_up_sentences() -> Iterator[dict]:
    for marked, phrase, headline in fields("made-up/sentences-*.txt", "|"):
        yield {"marked": marked, "phrase": phrase, "headline": headline}


def made_up_posts() -> Iterator[dict]:
    for kind, figures, text, post in fields("made-up/posts-*.txt", "|"):
        found = re.findall(r"(\w+)=([^;?!~]+)([?!~]*)", figures)
        parsed = [
            {"measure": measure, "value": value, "marks": [FIGURE_MARKS[mark] for mark in marks]}
            for measure, value, marks in found
        ]
        yield {"post": post, "kind": kind, "text": text, "figures": parsed}


def made_up_pairs() -> Iterator[dict]:
    for stays, *items in fields("made-up/pairs-*.txt", "|"):
        yield {"items": items, "stays": stays}


def made_up_paragraphs() -> Iterator[dict]:
    for items, paragraph in fields("made-up/paragraphs-*.txt", "=>"):
        yield {"items": [item.strip() for item in items.split("//")], "paragraph": paragraph}


def digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def bracketed(sentences: dict[str, str]) -> Iterator[dict]:
    """A line is a sentence's digest, its brackets with their offsets, and its topic's span."""
    for key, brackets, topic in fields("marks/brackets.tsv", "\t"):
        marked = sentences[key]
        for offset, bracket in reversed(re.findall(r"(\d+)(\S)", brackets)):
            marked = marked[: int(offset)] + bracket + marked[int(offset) :]
        yield {"marked": marked, "phrase": _span(sentences[key], topic)}


def with_verdicts(rows: Iterable[dict]) -> Iterator[dict]:
    """Adds the marks on a model's own outputs, which are stored as the spans that they kept."""
    outputs = defaultdict(list)
    for key, *rest in fields("marks/outputs.tsv", "\t"):
        outputs[key].append(rest)
    for row in rows:
        sentence, verdicts = Bracketed(row["marked"]).without([]), []
        for style, mark, spans in outputs[digest(sentence)]:
            text = " ".join(_span(sentence, span) for span in spans.split())
            verdicts.append({"style": style, "text": text, "mark": mark})
        yield row | {"verdicts": verdicts}


def _span(sentence: str, span: str) -> str:
    start, end = span.split(":")
    return sentence[int(start) : int(end)]


def sound_posts(posts: dict[int, dict]) -> Iterator[dict]:
    """Without those whose news a second reader found trivial or clumsy."""
    unfit = {int(number) for number, _ in fields("marks/posts.tsv", "\t")}
    return (post for number, post in posts.items() if number not in unfit)


def real_pairs(posts: dict[int, dict]) -> Iterator[dict]:
    for *numbers, stays in fields("marks/pairs.tsv", "\t"):
        yield {"items": [posts[int(number)]["text"] for number in numbers], "stays": stays}


def tweets(posts: Iterable[dict]) -> Iterator[str]:
    """Labelled posts read backwards, where the post is only its news made terse."""
    for post in posts:
        bare = re.sub(r"^(RT @\w+: )+|https?://\S+", "", html.unescape(post["post"]))
        news, tweet = post["text"], straightened(bare).strip(" -:|")
        words = tweet.split()
        is_plain = 2 * sum(map(str.islower, words)) > len(words)
        is_plain &= not re.search(r"@|\.\.|…", tweet)
        is_same = stems(tweet) <= stems(news) and len(stems(news) - stems(tweet)) <= 2
        if is_plain and is_same and len(words) < len(news.split()):
            yield f"{news}\t{tweet}"


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--corpus", type=Path)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    makers = (made_up_sentences, made_up_posts, made_up_pairs, made_up_paragraphs)
    files = {maker.__name__: maker() for maker in makers}
    files["made_up_sentences"] = with_verdicts(files["made_up_sentences"])
    if args.corpus:
        rows = map(json.loads, stream_lines(args.corpus / "labelled/posts-train.jsonl.xz"))
        posts = {row["id"]: row for row in rows}
        lines = (line for path in args.corpus.glob("news/*/*.xz") for line in stream_lines(path))
        sentences = {digest(line.strip()): line.strip() for line in lines}
        files |= {"sentences": with_verdicts(bracketed(sentences)), "posts": sound_posts(posts)}
        files |= {"pairs": real_pairs(posts)}
        write_lines(args.out / "tweets.tsv", tweets(sound_posts(posts)))
    for name, rows in files.items():
        write_lines(args.out / f"{name}.jsonl", map(json.dumps, rows))


if __name__ == "__main__":
    main()
