"""What a search may write next, so that it edits its source as a copy desk does.

It may add glue, leave out what is not required, mark a word's ending, and interleave strands. It
cannot skip a required word, reorder a strand, or leave a word half written.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from copydesk.eval.needs import Need
from copydesk.models.subwords import END, FIRST_TOKEN

Spelling = tuple[int, ...]

MOST_GLUE = 4  # words in a row: "people were in the"


class Piece(NamedTuple):
    """A word of the source."""

    spelling: Spelling
    need: Need
    marks: str  # those that may follow it
    after_pause: bool  # whether a sentence may end before it


class State(NamedTuple):
    places: tuple[int, ...]  # in each strand, the first word that is still to come
    glue: tuple[Spelling, ...] = ()  # added since the last word of the source
    begun: Spelling = ()  # of the word being written


class SourceGuide:
    def __init__(
        self, pieces: Sequence[Piece], glue: Collection[Spelling], stop: Spelling, unbroken: bool
    ):
        """`stop` spells the full stop. If `unbroken`, it may only come last."""
        strands: dict[int, list[Piece]] = {0: []}
        # For each strand that moves: how far strand 0 must have come. It stays there, or goes last.
        self.gates, passed = {}, 0
        for piece in pieces:
            if piece.need.strand < 0 and piece.need.strand not in strands:
                self.gates[len(strands)] = passed
            strands.setdefault(piece.need.strand, []).append(piece)
            passed = len(strands[0]) if piece.need[:2] == (True, 0) else passed
        self.strands, self.glue, self.stop, self.unbroken = (
            [*strands.values()],
            glue,
            stop,
            unbroken,
        )
        self.start = State((0,) * len(strands))
        self.tokens = {i for spelling in glue for i in spelling}
        self.tokens |= {i for p in pieces for i in (*p.spelling, *map(_mark, p.marks))}
        self._glue_from: dict[Spelling, list[Spelling]] = {}  # by each of a word's beginnings
        for word in glue:
            for n in range(len(word) + 1):
                self._glue_from.setdefault(word[:n], []).append(word)
        self._known: dict[tuple[int, ...], _Offers] = {}

    def allowed(self, state: State) -> Iterable[int]:
        """A word ends where the next token opens another, so "flood" can go on to "floods"."""
        n = len(state.begun)
        tokens = [word[n] for word in self._words(state, state.begun) if len(word) > n]
        if not n:
            return tokens + [END] * self._offers(state.places).may_end
        if finished := self._finished(state):
            tokens += [*self.allowed(finished[0]), *map(_mark, finished[1])]
        return tokens

    def after(self, state: State, token: int) -> State:
        begun = (*state.begun, token)
        if self._words(state, begun) or not (finished := self._finished(state)):
            return State(state.places, state.glue, begun)
        following, marks = finished
        return following if token in map(_mark, marks) else following._replace(begun=(token,))

    def _words(self, state: State, begun: Spelling) -> list[Spelling]:
        """Those that may come next, and start so."""
        offers = self._offers(state.places)
        words = [word for word in offers.words if word[: len(begun)] == begun]
        if offers.may_glue and len(state.glue) < MOST_GLUE:
            words += [word for word in self._glue_from.get(begun, ()) if word not in state.glue]
        return words if offers.may_stop else [word for word in words if word != self.stop]

    def _finished(self, state: State) -> tuple[State, str] | None:
        """If what was begun is a whole word: the state after it, and the marks that it may take."""
        offers = self._offers(state.places)
        if (
            state.begun == self.stop and offers.may_end
        ):  # What is left after the last stop is debris.
            return State(tuple(map(len, self.strands)), (self.stop,) * MOST_GLUE), ""
        if offer := offers.words.get(state.begun):
            return State(offer[0]), offer[1]
        if state.begun in self.glue:
            return State(state.places, (*state.glue, state.begun)), ""
        return None

    def _offers(self, places: tuple[int, ...]) -> "_Offers":
        return self._known.get(places) or self._known.setdefault(places, self._find_offers(places))

    def _find_offers(self, places: tuple[int, ...]) -> "_Offers":
        words: dict[Spelling, tuple[tuple[int, ...], str]] = {}
        awaited = []
        begun = (s for s, strand in enumerate(self.strands) if _is_half_moved(strand, places[s]))
        moving = next(begun, None)
        ahead = self.strands[moving or 0][places[moving or 0] :]
        if is_tied := any(piece.need.tied and piece.need.required for piece in ahead[:1]):
            moving = moving or 0
        required = [i for i, piece in enumerate(self.strands[0], 1) if piece.need.required]
        passed = max((i for i in required if i <= places[0]), default=0)
        for s, (strand, place) in enumerate(zip(self.strands, places, strict=True)):
            is_due = passed in (self.gates.get(s, passed), max(required, default=0))
            is_free = moving == s or (moving is None and is_due)
            for i, piece in enumerate(strand[place:], place + 1):
                # Where a word could come from several places: a required one, or else the nearest.
                if is_free and (piece.need.required or piece.spelling not in words):
                    words[piece.spelling] = (*places[:s], i, *places[s + 1 :]), piece.marks
                if piece.need.required:
                    awaited.append(piece)
                    break
        may_pause = not self.unbroken and all(piece.after_pause for piece in awaited)
        return _Offers(
            words, may_end=not awaited, may_stop=not awaited or may_pause, may_glue=not is_tied
        )


class _Offers(NamedTuple):
    """The source's words that may come next, each with the places after it and its marks."""

    words: dict[Spelling, tuple[tuple[int, ...], str]]
    may_end: bool
    may_stop: bool
    may_glue: bool


def _is_half_moved(strand: Sequence[Piece], place: int) -> bool:
    done, left = (any(p.need.required for p in side) for side in (strand[:place], strand[place:]))
    return done and left and strand[0].need.strand < 0


def _mark(mark: str) -> int:
    return FIRST_TOKEN + ord(mark)
