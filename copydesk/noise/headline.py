"""Headline style: what people do to a news sentence when they post it.

    Six people were killed when a bus hit a wall in Lima, police said.
    ->  Lima: six killed when bus hits wall - police

Each habit is a small function that edits slots, one for each word of the tree.
"""

from numpy.random import Generator

from copydesk.english.cues import SPEAKERS, WEEKDAYS
from copydesk.english.function_words import ARTICLES
from copydesk.english.lexicon import Lexicon
from copydesk.english.parsed import entity_kind, is_proper_noun
from copydesk.text.tree import AUXILIARIES, Tree

Slots = list[list[str]]

_AFTER_A_TOPIC: tuple[list[str], ...] = ([], ["."], ["as"], ["after"], ["when"], ["and"])
_NOUNS = ("NN", "NNS")
_PRESENT_BE = ("is", "are")


def headline_style(tree: Tree, lexicon: Lexicon, rng: Generator, rate: float = 1.0) -> list[str]:
    """A sentence as a headline. `rate` scales every habit. Names, numbers and negations stay."""
    slots = [[word] for word in tree.words]
    if slots:
        draws = _Draws(rng, rate)
        _drop_small_words(tree, slots, draws)
        _drop_auxiliaries(tree, slots, lexicon, draws)
        _use_present_tense(tree, slots, lexicon, draws)
        _put_places_before_nouns(tree, slots, draws)
        if not _shorten_attribution(tree, slots, draws):
            _put_topic_first(tree, slots, draws)
    return [word for slot in slots for word in slot]


class _Draws:
    def __init__(self, rng: Generator, rate: float):
        self.rng, self.rate = rng, rate

    def __call__(self, chance: float) -> bool:
        return self.rng.random() < chance * self.rate


def _drop_small_words(tree: Tree, slots: Slots, often: _Draws) -> None:
    words = [word.lower() for word in tree.words] + [""]
    for i, (word, head) in enumerate(zip(words, tree.heads, strict=False)):
        if word == "of" and words[i + 1] == "people" and words[i - 1].endswith("s"):
            if often(0.5):  # "dozens of people" -> "dozens"
                _drop(slots, [i, i + 1])
        elif (chance := _chance_of_dropping(tree, words, i)) and often(chance):
            slots[i] = []
        elif word == "and" and not entity_kind(tree, i):
            if often(0.5 if head == tree.root else 0.15):
                slots[i] = [] if words[i - 1] == "," else [","]
        elif "-" in word[1:-1] and tree.tags[i] != "NNP" and word[-1].isalpha() and often(0.25):
            slots[i] = tree.words[i].split("-") if not word.startswith("non") else slots[i]


def _chance_of_dropping(tree: Tree, words: list[str], i: int) -> float:
    """`words` are in lower case, with an empty one after the last."""
    word, label, head = words[i], tree.labels[i], tree.heads[i]
    if word in ARTICLES and label == "det":
        # News has "the ferry" for one already named. A post's bare "ferry" is seldom that.
        is_known = word == "the" and tree.tags[head] == "NN" and words[head + 1] != "of"
        return 0.6 if is_known else 0.95
    counted = any(c < i for c in tree.children(i, "nummod")) or tree.tags[i - 1] == "CD"
    if (word == "people" and counted and i) or (word, label) == ("that", "mark"):
        return 0.7
    if (word == "on" and words[i + 1] in WEEKDAYS) or (word == "." and not words[i + 1]):
        return 0.7
    if word in ("its", "their") or (word == "," and tree.tags[i - 1] == "NNP"):
        return 0.3
    return 0


def _drop_auxiliaries(tree: Tree, slots: Slots, lexicon: Lexicon, often: _Draws) -> None:
    for verb in range(len(tree.words)):
        helpers = tree.children(verb, *AUXILIARIES)
        needless, chance = _needless_words(tree, verb, helpers)
        if needless:
            if often(chance):
                _drop(slots, needless)
        elif helpers and tree.labels[verb] != "relcl" and not tree.children(verb, "neg"):
            said = [tree.words[i].lower() for i in helpers]
            if said in (["has"], ["have"]) and tree.lemmas[verb] != "be" and often(0.25):
                if present := _present(tree, verb, lexicon):  # "has hit" -> "hits"
                    slots[helpers[0]], slots[verb] = [], [present]
            elif said[0] == "will" and verb == tree.root and often(0.5):
                slots[helpers[0]] = ["to"]


def _needless_words(tree: Tree, verb: int, helpers: list[int]) -> tuple[list[int], float]:
    """What a headline may leave out of a verb and its auxiliaries, and the chance that it does."""
    word, label = tree.words[verb], tree.labels[verb]
    if word in _PRESENT_BE and not helpers and label in ("ROOT", "conj", "ccomp"):
        there = tree.children(verb, "expl")
        if there or not tree.children(verb, "attr"):
            return [verb, *there], 0.7
        # Before a noun, "is" mostly stays, unless "it" goes too: "Worst flood since 1990".
        return ([0, 1], 0.5) if verb == 1 and tree.words[0].lower() == "it" else ([verb], 0.2)
    if word == "occurred" and verb == tree.root and not helpers:
        return [verb], 0.6
    if helpers and label != "relcl":
        said = [tree.words[i].lower() for i in helpers]
        if said[0] in ("was", "were") and tree.labels[helpers[0]] == "auxpass":
            return helpers, 0.85
        if said[0] in _PRESENT_BE:
            return helpers[:1], 0.75
        if said in (["has", "been"], ["have", "been"]):
            return helpers, 0.3
    return [], 0


def _use_present_tense(tree: Tree, slots: Slots, lexicon: Lexicon, often: _Draws) -> None:
    if not often(0.9):
        return
    for verb, (tag, label) in enumerate(zip(tree.tags, tree.labels, strict=True)):
        if not slots[verb] or label in AUXILIARIES or tree.children(verb, *AUXILIARIES):
            continue
        if tag == "VBD" and (label not in ("relcl", "ccomp") or often(0.3)):
            slots[verb] = [_present(tree, verb, lexicon) or tree.words[verb]]
        elif tag == "VBG" and label == "advcl" and tree.words[verb - 1] == "," and often(0.35):
            for i in [verb, *tree.children(verb, "conj")]:  # ", killing six" -> ", kills six"
                present = tree.tags[i] == "VBG" and _present(tree, i, lexicon, tree.heads[verb])
                slots[i] = [present] if present else slots[i]


def _put_places_before_nouns(tree: Tree, slots: Slots, often: _Draws) -> None:
    """ "a bus crash in Lima" -> "Lima bus crash" """
    for start, end, kind in tree.entities:
        noun = start - 2 - (tree.words[start - 1] == "the")
        follows_noun = noun >= 0 and tree.words[noun + 1] == "in" and tree.tags[noun] in _NOUNS
        stands_alone = tree.words[end : end + 1] not in ([","], ["'s"], ["and"])
        if kind == "GPE" and follows_noun and stands_alone and tree.labels[end - 1] == "pobj":
            first = min([noun, *tree.children(noun, "compound")])
            if tree.words[noun] != "people" and not tree.children(noun, "nummod") and often(0.25):
                slots[first] = tree.words[start:end] + slots[first]
                _drop(slots, list(range(noun + 1, end)))


def _shorten_attribution(tree: Tree, slots: Slots, often: _Draws) -> bool:
    """ "X, police said" and "police said X" become "X - police", "X: police" or "police: X"."""
    root, end = tree.root, len(slots) - (tree.words[-1] == ".")
    if tree.lemmas[root] == "say" and tree.children(root, "ccomp"):
        subject = tree.subject(root)
        if subject is None or tree.children(root, "neg", *AUXILIARIES):
            return False
        speaker = tree.below(subject)
        span = range(min(speaker[0], root), max(speaker[-1], root) + 1)
    elif (first := _position(tree, "according")) is not None and tree.heads[first] == root:
        span = range(first, tree.below(first)[-1] + 1)
        speaker = list(span[2:])
    else:
        return False
    is_named = any(is_proper_noun(tree, i) or tree.words[i].lower() in SPEAKERS for i in speaker)
    at_an_end = span.start == 0 or (span.stop == end and tree.words[span.start - 1] == ",")
    fits = 0 < len(speaker) < 6 and len(span) <= len(speaker) + 2
    if not (is_named and at_an_end and fits and often(0.6)):
        return False
    name = [word for i in speaker for word in slots[i]]
    beside = [i for i in (span.start - 1, span.stop) if tree.words[i : i + 1] in ([","], ["that"])]
    _drop(slots, [*span, *beside, *range(end, len(slots))])
    # Mostly it stays on its own side, so that the model need not guess the order.
    if (span.start == 0) == (often.rng.random() < 0.9):
        slots[0] = [*name, ":", *slots[0]]
    else:
        slots[-1] += ["-" if often.rng.random() < 0.5 else ":", *name]
    return True


def _put_topic_first(tree: Tree, slots: Slots, often: _Draws) -> None:
    """ "Six died in the Lima bus crash" -> "Lima bus crash: six died" """
    topics = [
        tree.below(i)
        for i, word in enumerate(tree.words)
        if word in ("in", "after", "from") and tree.children(i, "pobj") and i > tree.root
    ]
    topics = [
        span
        for span in topics
        if len(span) < 9 and all(tree.words[i].isalpha() for i in span)
        if slots[span[0]] and tree.words[span[-1] + 1 : span[-1] + 2] in _AFTER_A_TOPIC
        if any(tree.tags[i] == "NNP" for i in span) and tree.lemmas[tree.heads[span[0]]] != "be"
    ]
    topics += [  # "in Lima, Peru" -> "Peru: ... in Lima"
        [start - 1, start]
        for start, end, kind in tree.entities
        if kind == "GPE" and end == start + 1 and tree.labels[start] == "appos"
        if tree.words[start - 1] == "," and tree.words[end : end + 1] == ["."]
    ]
    if topics and often(0.3):
        span = topics[often.rng.integers(len(topics))]
        topic = [word for i in span[1:] for word in slots[i]]
        _drop(slots, span)
        slots[0] = [*topic, ":" if often.rng.random() < 0.8 else "-", *slots[0]]


def _present(tree: Tree, verb: int, lexicon: Lexicon, agreeing: int | None = None) -> str | None:
    subject = tree.subject(verb if agreeing is None else agreeing)
    plural = subject is not None and tree.is_plural(subject)
    return lexicon.inflect(tree.lemmas[verb], "VBP" if plural else "VBZ")


def _position(tree: Tree, word: str) -> int | None:
    return next((i for i, other in enumerate(tree.words) if other.lower() == word), None)


def _drop(slots: Slots, places: list[int]) -> None:
    for i in places:
        slots[i] = []
