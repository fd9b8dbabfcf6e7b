"""A sentence as the units that may be deleted, and a shortening as a choice among them.

A unit is a word with its clitic, or a mark:   "Didn't he go?"  ->  "  Didn't  he  go  ?  "
The editor writes each unit with the very tokens that it read. A capital at the start, and "a" or
"an", are mended afterwards.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from copydesk.english.lexicon import shipped_lexicon
from copydesk.nn.subwords import END, Subwords
from copydesk.text.tokens import Token, fold, is_word, tokenize, with_plain_apostrophes

# The units that stay, in order: each by its place in the source, with the form that it takes.
Cut = tuple[tuple[int, str], ...]
# While a cut is sought: by the last place used, the cost and the cut so far.
_Paths = dict[int, tuple[float, Cut]]

LONGEST_UNIT = 40  # characters; the editor reads and writes no more of a link or a code
_HEADLINE_FORMS = {"will": "to", "would": "to", "and": ","}


def units_of(tokens: Iterable[Token]) -> list[Token]:
    """The tokens, with each clitic joined to its word: "did", "n't" -> "didn't"."""
    units: list[Token] = []
    for token in tokens:
        is_clitic = token.clings == "left" and not token.is_word and is_word(token.text)
        if is_clitic and units:
            word = units.pop()
            token = word._replace(text=word.text + token.text, key=word.key + token.key)
        units.append(token)
    return units


def forms_of(unit: Token, style: str) -> tuple[str, ...]:
    """A unit's own text, then any other form: in a headline, "sank" may be "sinks" or "sink"."""
    return (unit.text, *_in_headlines(unit.text)) if style == "headline" else (unit.text,)


@lru_cache(maxsize=1 << 14)
def _in_headlines(word: str) -> tuple[str, ...]:
    if word in _HEADLINE_FORMS:
        return (_HEADLINE_FORMS[word],)
    lexicon = shipped_lexicon()
    forms = (
        lexicon.inflect(lemma, tag)
        for lemma in lexicon.lemmas(word)
        if word in (lexicon.inflect(lemma, "VBD"), lexicon.inflect(lemma, "VBN"))
        for tag in ("VBZ", "VBP")
    )
    return tuple(dict.fromkeys(form for form in forms if form and form != word))


class Spelled:
    """A sentence's units in the editor's tokens."""

    def __init__(self, units: Sequence[Token], subwords: Subwords):
        self.units, self.subwords = units, subwords
        self.pieces = [self.spell(i, unit.text) for i, unit in enumerate(units)]
        self.ids = [token for piece in self.pieces for token in piece]

    def spell(self, place: int, form: str) -> tuple[int, ...]:
        """Quotation marks and dashes are read in one shape each."""
        form = form[:LONGEST_UNIT]
        if is_word(form):
            return _encoded(self.subwords, " " + with_plain_apostrophes(form))
        clings = self.units[place].clings == "left" or fold(form) in ",."
        return _encoded(self.subwords, fold(form) if clings else " " + fold(form))

    def written(self, cut: Cut) -> list[int]:
        """The tokens that the decoder writes for a cut."""
        return [token for place, form in cut for token in self.spell(place, form)]

    def spellings(self, style: str) -> list[dict[str, tuple[int, ...]]]:
        """For each unit, the tokens of each form that it may take."""
        units = enumerate(self.units)
        return [{form: self.spell(i, form) for form in forms_of(unit, style)} for i, unit in units]

    def cut_of(self, ids: Sequence[int], style: str, keep: Collection[int] = ()) -> Cut | None:
        """The inverse of `written`, with the fewest gaps and none of them over a place to keep."""
        openings = defaultdict(list)
        for place, forms in enumerate(self.spellings(style)):
            for form, tokens in forms.items():
                openings[tokens[0]].append((place, form, tokens))
        paths: list[_Paths] = [{-1: (0, ())}, *({} for _ in ids)]  # after each count of tokens
        for n, token in enumerate(ids):
            for place, form, tokens in openings[token]:
                if tuple(ids[n : n + len(tokens)]) == tokens:
                    owed = max((i for i in keep if i < place), default=-1)
                    ready = {last: path for last, path in paths[n].items() if last >= owed}
                    _extend(ready, place, form, paths[n + len(tokens)])
        whole = [path for last, path in paths[-1].items() if last >= max(keep, default=-1)]
        return min(whole)[1] if whole else None

    def by_token(self, values: Sequence[int], start: int, end: int) -> list[int]:
        """A value for each unit -> one for each of the encoder's tokens, its frame included."""
        inner = (value for value, piece in zip(values, self.pieces, strict=True) for _ in piece)
        return [start, *inner, end]

    def fates(self, cut: Cut) -> list[int]:
        """For the critic: 4 if a token's unit stays, plus 2 for the one before, 1 for the next."""
        places = {-1, len(self.units), *(place for place, _ in cut)}
        fates = [
            4 * (i in places) + 2 * (i - 1 in places) + (i + 1 in places)
            for i in range(-1, len(self.units) + 1)
        ]
        return self.by_token(fates[1:-1], fates[0], fates[-1])


@lru_cache(maxsize=1 << 16)
def _encoded(subwords: Subwords, text: str) -> tuple[int, ...]:
    return tuple(subwords.encode_exactly(text))


def cut_of(units: Sequence[Token], text: str, style: str) -> Cut | None:
    """The deletion that gives `text`, or None if there is none.

    Where a word could come from several places, the cut with the fewest gaps is taken. A mark that
    the source lacks is passed over.
    """
    choices: dict[str, list[tuple[int, str]]] = {}
    for place, unit in enumerate(units):
        for form in forms_of(unit, style):
            choices.setdefault(_likeness(form), []).append((place, form))

    best: _Paths = {-1: (0, ())}
    for wanted in units_of(tokenize(text)):
        reached = {} if wanted.is_word else {p: (cost + 3, cut) for p, (cost, cut) in best.items()}
        for place, form in choices.get(_likeness(wanted.text), []):
            _extend(best, place, form, reached)
        if not (best := reached):
            return None
    return min(best.values())[1]


def _extend(paths: _Paths, place: int, form: str, into: _Paths) -> None:
    """Put the cheapest way to go on from `paths` with this unit `into` the next ones."""
    ways = [
        (cost + _gap_cost(last, place), (*cut, (place, form)))
        for last, (cost, cut) in paths.items()
        if last < place
    ]
    if ways:
        into[place] = min([*ways, into.get(place, ways[0])])


def _gap_cost(last: int, place: int) -> float:
    """In a tie the gap comes early: "the [mayor of the] city" keeps the second "the"."""
    return 1 + (last + 1) / 1000 if place > last + 1 else 0


def _likeness(text: str) -> str:
    folded = fold(text).rstrip(".") or "."
    return "a" if folded == "an" else folded


# A search's place: the first unit that may follow, and the tokens that are owed before it.
_Place = tuple[int, tuple[int, ...]]


class DeletionGuide:
    """Lets a search write only whole units of the source, in their order.

    " Val" may be a whole unit and also the start of another, so a state is a set of places.
    """

    def __init__(self, sentence: Spelled, style: str, keep: Collection[int] = ()):
        self.spellings = [
            [sentence.pieces[i]] if i in keep else list(forms.values())
            for i, forms in enumerate(sentence.spellings(style))
        ]
        self.keep = keep
        self.tokens = {token for forms in self.spellings for form in forms for token in form}
        self.start: frozenset[_Place] = frozenset([(0, ())])

    def allowed(self, state: frozenset[_Place]) -> Iterable[int]:
        """The tokens that may come next."""
        may_end = any(not owed and i > max(self.keep, default=0) for i, owed in state)
        following = [tokens[0] for _, tokens in self._ways(state)]
        return [*following, END] if may_end else following

    def after(self, state: frozenset[_Place], token: int) -> frozenset[_Place]:
        """The state once a token is written."""
        return frozenset((i, tokens[1:]) for i, tokens in self._ways(state) if tokens[0] == token)

    def _ways(self, state: frozenset[_Place]) -> list[_Place]:
        ways = [(i, owed) for i, owed in state if owed]
        following: set[int] = set()
        for first in (i for i, owed in state if not owed):
            last = min((i for i in self.keep if i >= first), default=len(self.spellings) - 1)
            following.update(range(first, last + 1))
        return ways + [(i + 1, form) for i in following for form in self.spellings[i]]
