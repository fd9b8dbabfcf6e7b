"""The paper's second part: several items as one text, which tells each fact once."""

from collections.abc import Sequence

from copydesk.editor.answers import Answer, answers
from copydesk.editor.checks import prose_faults, rewriting_faults, stems
from copydesk.editor.model import BETWEEN_ITEMS, Editor
from copydesk.editor.posts import straightened
from copydesk.english.function_words import ARTICLES
from copydesk.english.sentences import sentence_texts
from copydesk.news.sentence import Outcome, Sentence
from copydesk.news.sources import speakers
from copydesk.text.tokens import count_words, tokenize

AT_A_TIME, MOST_WORDS = 5, 90  # as in the paragraphs that it learned from
# In nats. Where the editor is less sure of its paragraph, the items stand as they are.
MOST_DOUBT = 5.0
_PERSONS = ("he", "she", "they")  # These may go where two sentences become one.


def composed(model: Editor, groups: Sequence[Sequence[Sentence]]) -> list[list[Sentence]]:
    """Each group's items as running text. Where the editor is unsure, they stand as they are."""
    runs = [_runs(group) for group in groups]
    several = [run for own in runs for run in own if len(run) > 1]
    texts = [straightened(BETWEEN_ITEMS.join(item.text for item in run)) for run in several]
    found = iter(answers(model, texts, "paragraph", _faults))
    return [
        [s for run in own for s in (_written(run, next(found)) if len(run) > 1 else run)]
        for own in runs
    ]


def _runs(items: Sequence[Sentence]) -> list[list[Sentence]]:
    runs: list[list[Sentence]] = []
    for item in items:
        last = runs[-1] if runs else []
        words = sum(count_words(one.text) for one in [*last, item])
        if 0 < len(last) < AT_A_TIME and words <= MOST_WORDS:
            last.append(item)
        else:
            runs.append([item])
    return runs


def _faults(source: str, paragraph: str) -> list[str]:
    """No word that carries meaning may come or go, and each claim must keep its speaker."""
    faults = rewriting_faults(source, paragraph, whole=True) + prose_faults(source, paragraph)
    faults += [f"adds or loses {stem}-" for stem in sorted(stems(paragraph) ^ stems(source))]
    items, sentences = source.split(BETWEEN_ITEMS), sentence_texts(paragraph) or [""]
    subjects = {*_PERSONS, *_words(paragraph)}
    for item in items:
        own = stems(item).difference(*(stems(other) for other in items if other != item))
        # With no word of its own, only the item itself can show that it is still there.
        if not (own or item in paragraph):
            faults.append(f"loses {item!r}")
        for claim in sentence_texts(item):
            home = max(sentences, key=lambda sentence: len(stems(sentence) & stems(claim)))
            # Without its own subject, a claim would take that of the one before.
            if (subject := _subject(claim)) not in subjects:
                faults.append(f"loses the subject {subject!r}")
            if _speakers(home) != _speakers(claim):
                faults.append(f"changes who said {claim!r}")
    return faults


def _words(text: str) -> list[str]:
    return [token.key for token in tokenize(text) if token.is_word]


def _subject(claim: str) -> str:
    """A claim's first word that is no article."""
    return next((word for word in _words(claim) if word not in ARTICLES), _PERSONS[0])


def _speakers(sentence: str) -> set[str]:
    return {speaker.lower() for speaker in speakers(sentence)}


def _written(items: Sequence[Sentence], answer: Answer) -> list[Sentence]:
    """Each item is credited to the sentence that has most of its words."""
    if not answer.text or answer.doubt > MOST_DOUBT:
        return [item._replace(faults=item.faults + answer.faults) for item in items]
    texts = sentence_texts(answer.text)
    shared = [[len(stems(text) & stems(item.text)) for item in items] for text in texts]
    best = [max(column) for column in zip(*shared, strict=True)]
    sentences = []
    for text, row in zip(texts, shared, strict=True):
        own = [
            item for item, n, most in zip(items, row, best, strict=True) if n in (most, max(row))
        ]
        faults = (*(fault for item in own for fault in item.faults), *answer.faults)
        sources = tuple(sorted({number for item in own for number in item.sources}))
        outcome: Outcome = "later candidate" if faults else "first candidate"
        sentences.append(Sentence(text, sources, outcome, faults))
    return sentences
