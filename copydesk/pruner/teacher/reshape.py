"""Turning a parse into a tree in which every shortening is the loss of whole branches.

A parser hangs the news on "said", "and" on the word before it, and commas on whatever is near.
Here a word hangs on the word that it is useless without.
"""

from dataclasses import replace

from copydesk.english import cues
from copydesk.english.function_words import PERSONAL, THIRD_PERSON
from copydesk.english.parsed import entity_kind, is_proper_noun
from copydesk.english.stops import COMPANY_FORMS
from copydesk.text.tokens import fold, is_word
from copydesk.text.tree import SUBJECTS, Tree

# Labels of ours. A source is a clause such as "police said", hung on what was said. After a
# quotation it is QUOTED: the marks show that the words are someone's, so it can go at a pinch.
# The head of a REQUIRED word cannot do without it.
SOURCE, QUOTED, REQUIRED, TITLE, NAME = "source", "quoted", "required", "title", "name"

# A report with one of these words in it is in doubt. Titles such as "former" cast none.
_CASTING_DOUBT = (cues.QUALIFIERS - {"former", "deputy", "vice"}) | cues.PARTISANS | cues.DENIALS
_AROUND_NAMES = {"the", "plc", *COMPANY_FORMS, *(form + "." for form in COMPANY_FORMS)}


class _Draft:
    """A tree whose heads and labels can change."""

    def __init__(self, tree: Tree):
        self.tree, self.heads, self.labels = tree, list(tree.heads), list(tree.labels)
        self.keys = [fold(word) for word in tree.words]

    def hang(self, word: int, on: int, label: str = "") -> None:
        self.heads[word], self.labels[word] = on, label or self.labels[word]

    def raise_over(self, word: int, head: int, label: str) -> None:
        """`word` takes the place of its head, which then hangs on it."""
        above = self.heads[head]
        self.hang(word, word if above == head else above, self.labels[head])
        self.hang(head, word, label)

    def done(self) -> Tree:
        return replace(self.tree, heads=list(self.heads), labels=list(self.labels))


def reshape(tree: Tree, style: str) -> Tree:
    """The parse with new heads and labels, so that any whole branch can be cut."""
    # A source may itself have a source.
    for step in (_lists, _sources, _sources, _descriptions, _titles, _copulas, _marks):
        step(draft := _Draft(tree), style)
        tree = draft.done()
    return tree


def is_negated(tree: Tree, i: int) -> bool:
    """Whether a "not", or a "no" on its subject or object, covers word i."""
    near = tree.children(i)
    near = near + [d for c in tree.children(i, *SUBJECTS, "dobj", "attr") for d in tree.children(c)]
    return any(fold(tree.words[c]) in cues.NEGATIONS - {"without"} for c in near)


def _lists(draft: _Draft, style: str) -> None:
    """In "A, B and C", "and" hangs on C, and so does B: "A" and "A and C" are whole lists too."""
    tree = draft.tree
    for first in range(len(tree.words)):
        if tree.labels[first] == "conj" or not tree.children(first, "conj"):
            continue
        items = [first]
        for item in items:
            items += tree.children(item, "conj")
        _, *later = items = sorted(items)
        for item in later:
            if item > first:
                draft.hang(item, first if item == later[-1] else later[-1])
        for link in (link for item in items for link in tree.children(item, "cc")):
            if link > first and (after := [item for item in later if item > link]):
                draft.hang(link, after[0], REQUIRED)


def _sources(draft: _Draft, style: str) -> None:
    """ "Police said [it rained]" becomes "[Police said] it rained"."""
    tree, verb = draft.tree, draft.tree.root
    for aside in tree.children(verb, "parataxis"):
        if tree.subject(aside) is not None or tree.lemmas[aside] in cues.REPORTING:
            draft.labels[aside] = SOURCE if _can_go(tree, aside, verb) else REQUIRED
    said = [c for c in tree.children(verb, "ccomp") if tree.children(c, *SUBJECTS, "expl")]
    speaker = tree.subject(verb)
    if not said:
        return
    news = said[0]
    if speaker is None:  # In "..., reports the Herald", the speaker is parsed as an object.
        if news < verb and _can_go(tree, verb, news):
            draft.raise_over(news, verb, SOURCE)
        return
    if tree.lemmas[verb] not in cues.REPORTING:
        # Two clauses side by side are parsed as if the second reported the first.
        takes_more = tree.children(verb, "dobj", "attr", "acomp", "xcomp", "prep", "ccomp")
        if news < speaker and any(c > verb for c in takes_more) and ";" in draft.keys[news:verb]:
            draft.raise_over(news, verb, "conj")
        return
    subject = tree.subject(news)
    is_own = subject is not None and verb < news and _is_own_plan(tree, speaker, subject, style)
    if news < verb and draft.keys[0] == '"' and _is_plain(tree, verb):
        draft.raise_over(news, verb, QUOTED)
        return
    if not (_is_plain(tree, verb) if is_own else _can_go(tree, verb, news)):
        return
    draft.raise_over(news, verb, SOURCE)
    for mark in tree.children(news, "mark"):
        draft.hang(mark, verb)
    if is_own and subject is not None:  # "Acme [said it] will close"
        draft.hang(speaker, news)
        draft.hang(subject, verb, REQUIRED)


def _is_plain(tree: Tree, verb: int) -> bool:
    """Whether the verb reports, and nothing about it or its speaker casts doubt."""
    keys = {tree.words[i].lower() for i in tree.below(verb, ("ccomp", "advcl", "conj", "relcl"))}
    is_modal = any(tree.tags[c] == "MD" for c in tree.children(verb))
    return tree.lemmas[verb] in cues.REPORTING and not keys & _CASTING_DOUBT and not is_modal


def _can_go(tree: Tree, verb: int, news: int) -> bool:
    """Whether the news holds without its source. An opinion or a party's word does not."""
    speaker = tree.subject(verb)
    if not _is_plain(tree, verb):
        return False
    keys = [fold(word) for word in tree.words]
    own = tree.below(news, ("parataxis",))
    if any(keys[i] in PERSONAL - {"us"} for i in own) or keys[0] == '"':
        return False
    subject = tree.subject(news)
    if subject is not None and tree.tags[subject] == "PRP" and verb < news:
        return False
    if verb < news and any(tree.tags[i] == "PRP$" and i < news for i in own):
        return False
    if (
        speaker is None
        or tree.lemmas[verb] in cues.VOUCHING
        or keys[speaker] in cues.NEUTRAL_SOURCES
    ):
        return True
    if tree.lemmas[verb] == "report" and is_proper_noun(tree, speaker):
        return True
    is_opinion = any(keys[c] in ("should", "must") for c in tree.children(news))
    return news < verb and tree.tags[speaker] != "PRP" and not is_opinion


def _is_own_plan(tree: Tree, speaker: int, subject: int, style: str) -> bool:
    """Whether the speaker tells of something that is theirs to decide."""
    verb, pronoun = tree.heads[subject], tree.words[subject].lower()
    if pronoun not in THIRD_PERSON or (pronoun == "they") != tree.is_plural(speaker):
        return False
    if tree.lemmas[verb] in ("be", "take") or tree.labels[subject] != "nsubj":
        return False  # "It will take years" is about nobody.
    if any(c < subject and tree.labels[c] != "mark" for c in tree.children(verb)):
        return False
    auxiliaries = {tree.words[c].lower() for c in tree.children(verb, "aux")}
    # A firm's word on its own deeds is news. A state's, or a denial, is a claim.
    is_state = entity_kind(tree, speaker) == "GPE" or is_negated(tree, verb)
    if "would" in auxiliaries or "had" in auxiliaries:
        return style == "headline" and ("would" in auxiliaries or not is_state)
    return "will" in auxiliaries or (pronoun == "it" and not is_state)


def _descriptions(draft: _Draft, style: str) -> None:
    """In "the food giant Acme", it is the name that stays."""
    tree = draft.tree
    for name, noun in enumerate(tree.heads):
        is_named = tree.labels[name] == "appos" and is_proper_noun(tree, name)
        if is_named and tree.tags[noun] == "NN" and tree.below(name)[0] == noun + 1:
            draft.raise_over(name, noun, TITLE)
            for child in tree.children(noun):
                if child > name:
                    draft.hang(child, name)


def _titles(draft: _Draft, style: str) -> None:
    """A name's words need each other. What stands before a person's name is one title."""
    tree = draft.tree
    for start, end, kind in tree.entities:
        if kind in ("DATE", "TIME", "CARDINAL", "ORDINAL", "MONEY", "PERCENT", "QUANTITY"):
            continue
        inside = range(start, end)
        tops = [i for i in inside if tree.heads[i] not in inside]
        has_one_head = tree.root not in inside and len({tree.heads[i] for i in tops}) == 1
        if has_one_head and tree.labels[tops[-1]] != "case":
            for i in tops[:-1]:
                draft.hang(i, tops[-1])
        for i in inside:
            if draft.heads[i] in inside and i != tree.root and draft.keys[i] not in _AROUND_NAMES:
                draft.labels[i] = NAME
        if kind != "PERSON":
            continue
        before = [c for c in tree.children(end - 1, "compound", "nmod", "amod") if c < start]
        if before and tree.tags[before[-1]].startswith("NN"):
            draft.labels[title := before[-1]] = TITLE
            for word in before[:-1] + tree.children(end - 1, "poss", "det"):
                if word < title:
                    draft.hang(word, title)


def _copulas(draft: _Draft, style: str) -> None:
    """A headline says "Dam safe", so there "is" hangs on "safe"."""
    tree, verb = draft.tree, draft.tree.root
    said, subject = tree.children(verb, "acomp"), tree.subject(verb)
    if style != "headline" or not said or subject is None or draft.keys[verb] not in ("is", "are"):
        return
    if subject < verb < said[0] and tree.tags[subject].startswith("NN"):
        for child in tree.children(verb):
            draft.hang(child, said[0])
        draft.raise_over(said[0], verb, "aux")


def _marks(draft: _Draft, style: str) -> None:
    """A comma, dash or colon hangs on the phrase that it sets off, and goes when that goes."""
    tree = draft.tree
    marks = [
        i
        for i, key in enumerate(draft.keys)
        if not is_word(key) and tree.labels[i] == "punct" and not tree.children(i)
    ]
    starting: dict[int, int] = {}  # the widest phrase that starts or ends at each word
    ending: dict[int, int] = {}
    phrases = [[w for w in tree.below(i) if w not in marks] for i in range(len(tree.words))]
    for i in sorted(range(len(phrases)), key=lambda i: len(phrases[i])):
        if phrases[i] and i != tree.root:
            starting[phrases[i][0]] = ending[phrases[i][-1]] = i
    words = [i for i in range(len(phrases)) if i not in marks]
    for mark in marks:
        left = ending.get(max((w for w in words if w < mark), default=-1))
        right = starting.get(min((w for w in words if w > mark), default=-1))
        if right is not None and tree.labels[right] == "conj":  # In "A, B and C", it is B's.
            right = next((c for c in tree.children(right, "conj") if c < right), right)
        follows = right is not None and tree.heads[right] < mark
        if right is not None and tree.labels[right] == "conj":
            follows = left is None or tree.heads[left] != right  # "B, and C": it goes with B.
        elif right is not None and tree.labels[right] in _CORE:
            follows &= not _is_set_off(draft, left, phrases)
        follows = {"(": True, ")": False}.get(draft.keys[mark], follows)
        if follows and right is not None:
            draft.hang(mark, right)
        elif left is not None:
            draft.hang(mark, _set_off_within(draft, left, phrases))


_CORE = ("dobj", "ccomp", "xcomp", "attr", "acomp", "prep", "advcl", "npadvmod")


def _opens_with_mark(draft: _Draft, phrase: list[int]) -> bool:
    return phrase[0] > 0 and draft.keys[phrase[0] - 1] in (",", "--", "(")


def _is_set_off(draft: _Draft, i: int | None, phrases: list[list[int]]) -> bool:
    """Whether phrase i ends in an aside, which the next comma closes."""
    if i is None:
        return False
    inner = _set_off_within(draft, i, phrases)
    return draft.tree.heads[inner] < inner and _opens_with_mark(draft, phrases[inner])


def _set_off_within(draft: _Draft, i: int, phrases: list[list[int]]) -> int:
    """The aside that ends phrase i, as "aged 40" ends "Lee, aged 40"; i itself if there is none."""
    inner = i
    while not (draft.tree.heads[inner] < inner and _opens_with_mark(draft, phrases[inner])):
        ends = [c for c in draft.tree.children(inner) if phrases[c][-1:] == phrases[i][-1:]]
        if not ends:  # No mark belongs between a subject and its verb, so it is the last word's.
            return inner if draft.labels[i] in SUBJECTS else i
        inner = ends[0]
    return i if draft.labels[inner] == "conj" and inner != i else inner
