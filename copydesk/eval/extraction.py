"""Propositions against gold ones, by token overlap, after CaRB (Bhardwaj et al. 2019)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from copydesk.errors import InputError
from copydesk.text.tokens import is_word

Triple = tuple[str, str, str]  # subject, relation, arguments


class Overlap(NamedTuple):
    """How well found propositions match gold ones, from 0 to 100."""

    precision: float
    recall: float
    f1: float


def sentence_key(sentence: str) -> str:
    """A key that is the same for a sentence however it is tokenised."""
    return "".join(filter(str.isalnum, sentence))


def read_triples(lines: Iterable[str], name: str) -> dict[str, list[Triple]]:
    """Each sentence's triples, from rows of sentence, subject, relation and arguments."""
    triples: dict[str, list[Triple]] = {}
    for number, line in enumerate(lines, 1):
        if len(cells := line.replace("<ARG>", "").split("\t")) >= 4:
            if cells[0].lower() != "sentence":
                triples.setdefault(sentence_key(cells[0]), []).append(
                    (cells[1], cells[2], cells[3])
                )
        elif line.strip():
            raise InputError(f"{name}, line {number}: not sentence, subject, relation, arguments")
    return triples


def extraction_overlap(
    found: Mapping[str, Sequence[Triple]], gold: Mapping[str, Sequence[Triple]]
) -> Overlap:
    """Score found triples against gold ones. Both map a sentence to its triples.

    Words are matched slot by slot, and only between triples whose relations share one. For recall,
    each gold triple takes its best match. For precision, each is used once.
    """
    precision = recall = 0.0
    for sentence, wanted in gold.items():
        given = found.get(sentence, ())
        table = [[_match(triple, right) for triple in given] for right in wanted]
        recall += sum(max((r for _, r in row), default=0) for row in table)
        pairs = [(p, i, j) for i, row in enumerate(table) for j, (p, _) in enumerate(row)]
        used_gold, used_given = set(), set()
        for share, i, j in sorted(pairs, reverse=True):
            if i not in used_gold and j not in used_given:
                precision += share
                used_gold.add(i)
                used_given.add(j)
    precision /= max(sum(len(found.get(sentence, ())) for sentence in gold), 1)
    recall /= max(sum(map(len, gold.values())), 1)
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return Overlap(100 * precision, 100 * recall, 100 * f1)


def _match(given: Triple, right: Triple) -> tuple[float, float]:
    ours, theirs = (
        [Counter(filter(is_word, slot.lower().split())) for slot in triple]
        for triple in (given, right)
    )
    shared = [(a & b).total() for a, b in zip(ours, theirs, strict=True)]
    if not shared[1]:
        return 0.0, 0.0
    return sum(shared) / sum(map(Counter.total, ours)), sum(shared) / sum(
        map(Counter.total, theirs)
    )
