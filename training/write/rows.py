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
from copydesk.editor.posts import straightened, tidied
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


def post_row(kind: str, figures: str, text: str, post: str) -> dict:
    found = re.findall(r"(\w+)=([^;?!~]+)([?!~]*)", figures)
    parsed = [
        {"measure": measure, "value": value, "marks": [FIGURE_MARKS[mark] for mark in marks]}
        for measure, value, marks in found
    ]
    return {"post": post, "kind": kind, "text": text, "figures": parsed}


def made_up_posts() -> Iterator[dict]:
    return (post_row(*line) for line in fields("made-up/posts-*.txt", "|"))


def made_up_pairs() -> Iterator[dict]:
    for stays, *items in fields("made-up/pairs-*.txt", "|"):
        yield {"items": items, "stays": stays}


def made_up_paragraphs() -> Iterator[dict]:
    for items, paragraph in fields("made-up/paragraphs-*.txt", "=>"):
        yield {"items": [item.strip() for item in items.split("//")], "paragraph": paragraph}


def digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def spliced(edit: str, source: str) -> str:
    """ "A {4:9l} sank" takes characters 4 to 9 of the source, here in lower case."""

    def span(match: re.Match) -> str:
        text = _span(source, match[1])
        return text.lower() if match[2] else text

    return re.sub(r"\{(\d+:\d+)(l?)\}", span, edit)


def bracketed(sentences: dict[str, str]) -> Iterator[dict]:
    """A line is a sentence's digest, its brackets with their offsets, and its topic's span."""
    headlines = dict(fields("marks/headlines.tsv", "\t"))
    for key, brackets, topic in fields("marks/brackets.tsv", "\t"):
        marked = sentence = sentences[key]
        for offset, bracket in reversed(re.findall(r"(\d+)(\S)", brackets)):
            marked = marked[: int(offset)] + bracket + marked[int(offset) :]
        headline = spliced(headlines.get(key, ""), sentence)
        yield {"marked": marked, "phrase": _span(sentence, topic), "headline": headline}


def marked_outputs() -> dict[str, list[list[str]]]:
    """By a sentence's digest: the style, mark and kept spans of a model's shortenings of it."""
    outputs = defaultdict(list)
    for key, *rest in fields("marks/outputs.tsv", "\t"):
        outputs[key].append(rest)
    return outputs


def verdicts(sentence: str, outputs: Iterable[list[str]]) -> Iterator[dict]:
    for style, mark, spans in outputs:
        text = " ".join(
            spliced(re.sub(r"^\d+:\d+$", r"{\g<0>}", s), sentence) for s in spans.split()
        )
        yield {"style": style, "text": text, "mark": mark}


def with_verdicts(rows: Iterable[dict]) -> Iterator[dict]:
    outputs = marked_outputs()
    for row in rows:
        sentence = Bracketed(row["marked"]).without([])
        yield row | {"verdicts": list(verdicts(sentence, outputs[digest(sentence)]))}


def judged(sentences: dict[str, str]) -> Iterator[dict]:
    """Sentences with no brackets: the model's own outputs teach it, as far as they are good."""
    known = {key for key, *_ in fields("marks/brackets.tsv", "\t")}
    for key, outputs in marked_outputs().items():
        if key in sentences and key not in known:
            own = list(verdicts(sentences[key], outputs))
            shorter = [one for one in own if one["style"] == "sentence"]
            headlines = [one for one in own if one["style"] == "headline"]
            best = next((one for one in headlines if one["mark"] == "good"), None)
            others = [one for one in headlines if one is not best]
            yield {
                "sentence": sentences[key],
                "shorter": shorter,
                "headline": best,
                "verdicts": others,
            }


def _span(sentence: str, span: str) -> str:
    start, end = span.split(":")
    return sentence[int(start) : int(end)]


def labelled_posts(corpus: Path) -> dict[str, dict]:
    """By id."""
    rows = map(json.loads, stream_lines(corpus / "labelled/posts-train.jsonl.xz"))
    return {str(row["id"]): row for row in rows}


def sound_posts(posts: dict[str, dict]) -> Iterator[dict]:
    """Without those whose news a second reader found unfit, or which put two words of their own."""
    unfit = {number for number, _ in fields("marks/posts.tsv", "\t")}
    for number, row in posts.items():
        own = stems(row["text"]) - stems(tidied(row["post"])) - stems("people said")
        if number not in unfit and len(own) < 2:
            yield row


def raw_posts(corpus: Path) -> dict[str, str]:
    """By digest. A bare headline serves as a post too."""
    paths = [corpus / "tweets/train.tsv.xz", *corpus.glob("news/headlines/*.xz")]
    texts = (line.split("\t")[-1] for path in paths for line in stream_lines(path))
    return {digest(text): text for text in texts}


def proofs(posts: dict[str, str]) -> Iterator[dict]:
    for key, mark, edit in fields("marks/proofs.tsv", "\t"):
        yield {"post": posts[key], "text": spliced(edit, posts[key]), "mark": mark}


def marked_posts(posts: dict[str, str]) -> dict[str, dict]:
    """By digest: the posts whose news is in `marks/news.tsv`."""
    return {
        key: post_row(kind, figures, spliced(edit, posts[key]), posts[key])
        for key, kind, figures, edit in fields("marks/news.tsv", "\t")
    }


def real_pairs(posts: dict[str, dict]) -> Iterator[dict]:
    for *keys, stays in fields("marks/pairs.tsv", "\t"):
        yield {"items": [posts[key]["text"] for key in keys], "stays": stays}


def real_paragraphs(posts: dict[str, dict]) -> Iterator[dict]:
    for *keys, edit in fields("marks/paragraphs.tsv", "\t"):
        items = [posts[key]["text"] for key in keys]
        yield {"items": items, "paragraph": spliced(edit, " ".join(items))}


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
        raw = raw_posts(args.corpus)
        labelled, marked = labelled_posts(args.corpus), marked_posts(raw)
        sound = list(sound_posts(labelled))
        lines = (line for path in args.corpus.glob("news/*/*.xz") for line in stream_lines(path))
        sentences = {digest(line.strip()): line.strip() for line in lines}
        files |= {"sentences": with_verdicts(bracketed(sentences)), "posts": sound}
        files |= {"judged": judged(sentences)}
        files |= {"marked_posts": marked.values(), "pairs": real_pairs(labelled | marked)}
        files |= {"paragraphs": real_paragraphs(marked), "proofs": proofs(raw)}
        write_lines(args.out / "tweets.tsv", tweets([*sound, *marked.values()]))
    for name, rows in files.items():
        write_lines(args.out / f"{name}.jsonl", map(json.dumps, rows))


if __name__ == "__main__":
    main()
