"""Copies of labelled posts in which rare words are swapped for others, in post and news alike.

    python training/write/swaps.py SEED POSTS.jsonl... > swapped.jsonl

A decoder that has learned what is likely writes "rope" where the post has "railing". In these
copies the likely word is always wrong, so only copying pays.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

from copydesk.english.lexicon import shipped_lexicon
from copydesk.text.files import stream_lines

WORD = re.compile(r"\b[A-Za-z][a-z]{3,}\b")
COMMON = 1 / 300  # A word in more of the posts than this may bear on their kind or figures.
SWAPS = 2  # in a post


def shape(word: str) -> tuple[str, str]:
    """Words of one shape can stand in each other's place without spoiling the grammar."""
    lexicon = shipped_lexicon()
    if lexicon.forms.get(word.lower(), word)[0].isupper():
        return "name", ""
    ending = re.search("(ing|ed|ly|s|)$", word)[0]
    is_verb = bool(lexicon.lemmas(word.lower()))
    return f"{'verb' if is_verb else 'other'} {word[0].lower() in 'aeiou'}", ending


def swapped(rows: Sequence[dict], rng: Random) -> Iterator[dict]:
    counts = Counter(word for row in rows for word in set(WORD.findall(row["post"].lower())))
    is_rare = {word: count < COMMON * len(rows) for word, count in counts.items()}
    by_shape = defaultdict(list)
    for word in filter(WORD.fullmatch, shipped_lexicon().forms.values()):
        if is_rare.get(word.lower(), True):
            by_shape[shape(word)].append(word)

    for row in rows:
        shared = set(WORD.findall(row["post"].lower())) & set(WORD.findall(row["text"].lower()))
        shared -= {figure["value"].lower() for figure in row.get("figures", [])}
        rare = [w for w in WORD.findall(row["text"]) if w.lower() in shared and is_rare[w.lower()]]
        for word in rng.sample(rare, min(SWAPS, len(rare))):
            other = rng.choice(by_shape[shape(word)])
            row = row | {key: replaced(row[key], word, other) for key in ("post", "text")}
        if rare:
            yield row


def replaced(text: str, word: str, other: str) -> str:
    """A capital stays a capital."""

    def cased(match: re.Match) -> str:
        return other.capitalize() if match[0][0].isupper() else other

    return re.sub(rf"(?i)\b{word}\b", cased, text)


if __name__ == "__main__":
    posts = [json.loads(line) for path in sys.argv[2:] for line in stream_lines(path)]
    for copy in swapped(posts, Random(sys.argv[1])):
        print(json.dumps(copy))
