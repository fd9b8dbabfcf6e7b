"""Counting a lexicon: words and their case from news text, verbs from parsed news."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from copydesk.english import lexicon as entries
from copydesk.english.lexicon import UNSEEN, VERB_TAGS, Lexicon
from copydesk.english.roles import is_function_word
from copydesk.text.tree import Tree
from copydesk.text.words import words_of

LEAST = 3  # sightings, for an entry

Use = tuple[str, str, str]  # a word, its tag and its lemma


def count_lexicon(sentences: Iterable[str], trees: Iterable[Tree]) -> Lexicon:
    """A lexicon with the case that the sentences show, and the verbs that the trees do."""
    pairs = Counter(pair for sentence in sentences for pair in _cased_pairs(sentence))
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (form, _), n in pairs.items():
        if form:
            forms[form.lower()][form] += n

    uses: Counter[Use] = Counter()
    kinds: defaultdict[str, Counter[bool]] = defaultdict(Counter)  # whether an entity was a place
    for tree in trees:
        uses.update(zip(tree.words, tree.tags, tree.lemmas, strict=True))
        for start, end, kind in tree.entities:
            for word in tree.words[start:end]:
                kinds[word][kind in ("GPE", "LOC")] += 1

    lexicon = Lexicon(verbs=_verbs(uses))
    for key, seen in forms.items():
        if (total := seen.total()) < LEAST:
            continue
        # "Airport" is mostly part of a name, but alone it is a common word.
        usual = key if seen[key] >= max(total / 20, 2) else min(seen, key=lambda f: (-seen[f], f))
        acronym = len(key) > 1 and seen[key.upper()] >= max(total / 8, LEAST)
        lexicon.forms[key], lexicon.counts[key] = usual, total
        is_name = seen[key] <= min(total / 50, 8)
        is_place = usual != key and pairs["in", usual] + pairs["of", usual] / 4 >= total / 16
        is_place |= usual != key and kinds[usual][True] > max(kinds[usual][False], 1)
        takes_the = usual != key and pairs["the", usual] >= total / 3
        flags = {
            entries.ACRONYM: acronym,
            entries.NAME: is_name,
            entries.PLACE: is_place,
            entries.THE: takes_the,
        }
        lexicon.flags[key] = "".join(flag for flag, holds in flags.items() if holds)
    _count_names(pairs, lexicon)
    _tell_nouns_from_verbs(uses, lexicon)
    return lexicon


def _cased_pairs(sentence: str) -> Iterator[tuple[str, str]]:
    """Each word and the next. A mark is "", and so is a word whose place gives it a capital."""
    words = words_of(sentence)
    forms = [
        word.text if word.text[0].isalpha() and before.key not in ('"', ":", ".", "--") else ""
        for before, word in pairwise(words)
    ]
    in_capitals = 2 * sum(form[:1].isupper() for form in forms) > len(forms) + 3
    return iter(()) if in_capitals else pairwise([*forms, ""])


def _count_names(pairs: Counter[tuple[str, str]], lexicon: Lexicon) -> None:
    """Where common words have capitals: beside any name, or in a pair such as "Red Cross"."""
    seen: defaultdict[tuple[str, str], float] = defaultdict(float)
    capitals: defaultdict[tuple[str, str], float] = defaultdict(float)
    in_any_case: Counter[tuple[str, str]] = Counter()
    for (left, right), n in pairs.items():
        in_any_case[left.lower(), right.lower()] += n
    for (left, right), n in pairs.items():
        a, b = left.lower(), right.lower()
        if not (a in lexicon.forms and b in lexicon.forms):
            continue
        cases = []
        if lexicon.is_common(a) or lexicon.is_common(b):
            cases.append((f"{a} {b}", "", left[0].isupper() and right[0].isupper()))
        if lexicon.is_common(a) and lexicon.has(b, entries.NAME):
            cases.append((a, entries.BEFORE_NAME, left[0].isupper()))
        if lexicon.is_common(b) and lexicon.has(a, entries.NAME):
            cases.append((b, entries.AFTER_NAME, right[0].isupper()))
        for key, flag, has_capital in cases:
            # For a flag, each name counts once: "New York" alone must not make "new" a title.
            weight = n / in_any_case[a, b] if flag else n
            seen[key, flag] += weight
            capitals[key, flag] += weight * has_capital
    for (key, flag), count in sorted(capitals.items()):
        if count < 2 * LEAST or count < 0.7 * seen[key, flag]:
            continue
        if flag:
            lexicon.flags[key] += flag
        elif all(not is_function_word(word) for word in key.split()):
            lexicon.names.add(key)


def _tell_nouns_from_verbs(uses: Counter[Use], lexicon: Lexicon) -> None:
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (word, tag, _), n in uses.items():
        if word in lexicon.flags and lexicon.lemmas(word):
            kinds[word][tag[:2]] += n
    for word, seen in kinds.items():
        for flag, tag, share in ((entries.NOUN, "NN", 0.93), (entries.VERB, "VB", 0.85)):
            if seen[tag] >= max(share * seen.total(), LEAST):
                lexicon.flags[word] += flag


def _verbs(uses: Counter[Use]) -> dict[str, list[str]]:
    seen: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(
        lambda: defaultdict(Counter)
    )
    for (word, tag, lemma), n in uses.items():
        if tag.startswith("VB") and word.isalpha() and word.islower() and lemma.isalpha():
            seen[lemma][tag][word] += n

    verbs = {}
    for lemma, tags in seen.items():
        if sum(forms.total() for forms in tags.values()) < 2 or lemma == "be":
            continue
        present, past, participle, gerund = (
            min(tags[tag], key=lambda form: (-tags[tag][form], form), default=UNSEEN)
            for tag in VERB_TAGS[1:]
        )
        # A regular verb's two past forms are one, so either stands in for the other.
        regular = next((form for form in (past, participle) if form.endswith("ed")), UNSEEN)
        past, participle = (regular if form == UNSEEN else form for form in (past, participle))
        if present == UNSEEN and not lemma.endswith(("s", "x", "z", "h", "o", "y")):
            present = lemma + "s"
        verbs[lemma] = [lemma, present, past, participle, gerund]
    return verbs
