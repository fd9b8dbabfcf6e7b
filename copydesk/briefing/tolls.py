"""Following one measure through time, to the figure that stands."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from copydesk.briefing.desk import Reading
from copydesk.briefing.wordings import Wording, voices

LEAP = 10  # One post alone does not multiply a figure by more than this.


@dataclass(eq=False)
class Level:
    """One value of a measure, with the readings that give it, only fear it, or deny it."""

    measure: str
    value: int
    given: list[Reading] = field(default_factory=list)
    feared: list[Reading] = field(default_factory=list)
    denied: list[Reading] = field(default_factory=list)
    echoes: list[Wording] = field(default_factory=list)  # unread, with the same number
    status: str = "unsupported"
    is_rival: bool = False

    @property
    def readings(self) -> list[Reading]:
        """The readings that give it; or else fear it; or else deny it."""
        return self.given or self.feared or self.denied

    @property
    def source(self) -> str:
        """An authority before an outlet."""
        named = [r.speaker for r in self.readings] + [r.source for r in self.readings]
        return next(filter(None, named), "")

    @property
    def wordings(self) -> list[Wording]:
        """Those readings' wordings, and the unread ones with its number."""
        return [reading.wording for reading in self.readings] + self.echoes

    @property
    def voices(self) -> int:
        """How many of its wordings are independent."""
        return voices(self.wordings)

    @property
    def is_reported(self) -> bool:
        """Whether independent posts give it with a link, which makes them more than bare posts."""
        return voices([wording for wording in self.wordings if "://" in wording.post.text]) > 1


def follow(
    readings: Sequence[Reading], measure: str, needed: int, unread: dict[int, list[Wording]]
) -> list[Level]:
    """The measure's values, oldest first. One with no source needs so many voices to stand."""
    levels: dict[int, Level] = {}
    for reading in readings:
        for own, value, _, marks in reading.counts:
            if own == measure and value is not None and "partial" not in marks:
                level = levels.setdefault(value, Level(measure, value))
                told = level.denied if "denied" in marks else level.feared if marks else level.given
                told.append(reading)
    for level in levels.values():
        # A few posts that drop the "feared" do not confirm it.
        if len(level.feared) > len(level.given) and not any(r.speaker for r in level.given):
            level.given = []
        if not (level.feared or level.denied):  # Else there is no telling what unread posts mean.
            level.echoes = unread.get(level.value, [])
        if _is_denied(level):
            level.status = "denied"
        elif not level.given:
            level.status = "feared"
    credible = [v for v in levels.values() if v.status != "denied"]
    credible = [v for v in credible if v.source or v.voices >= needed]
    # The editor's doubt about a sentence is also doubt about its figures.
    credible = [v for v in credible if len(v.readings) > 1 or v.readings[0].item.printed]
    firm = [level for level in credible if level.given]
    if standing := _standing(firm or credible, [v for v in credible if not v.given]):
        standing.status = "latest"
        for level in firm:
            is_later = level.given[0].wording.place > standing.readings[0].wording.place
            is_whole = 2 * level.value >= standing.value or measure == "missing"
            is_weighty = is_whole or level.voices > standing.voices
            level.is_rival = is_later and is_weighty and level.status == "unsupported"
    return sorted(levels.values(), key=lambda level: level.readings[0].wording.place)


def _is_denied(level: Level) -> bool:
    """An authority's last word decides. Bare denials must outnumber bare posts."""
    if not (level.given or level.feared):
        return True
    if named := [reading.wording.place for reading in level.denied if reading.source]:
        return not any(r.speaker and r.wording.place > named[-1] for r in level.given)
    return not level.source and voices([r.wording for r in level.denied]) >= level.voices


def _standing(levels: Sequence[Level], foreseen: Sequence[Level]) -> Level | None:
    """A value is put forward by its first post, and again by each new authority that gives it."""
    turns = []
    for level in levels:
        first = {r.speaker.lower(): r for r in reversed(level.readings) if r.speaker}
        turns += [(r.wording.place, level) for r in (level.readings[0], *first.values())]
    standing = None
    for place, level in sorted(turns, key=lambda turn: turn[0]):
        before = [v.value for v in foreseen if v.readings[0].wording.place < place]
        if standing is None or _replaces(level, standing, max(before, default=0)):
            if standing and standing.given:
                standing.status = "earlier"
            standing = level
    return standing


def _replaces(new: Level, old: Level, feared: int) -> bool:
    if old.source and not new.source and not (new.is_reported and new.value <= 2 * old.value):
        return False
    if new.source and not old.source and not old.is_reported:
        return True
    if new.value > old.value:
        is_modest = new.value <= max(LEAP * max(old.value, LEAP), feared)
        return new.voices > 1 or (is_modest and bool(new.source or old.voices == 1))
    if any(wording.place < old.readings[0].wording.place for wording in new.echoes):
        return False  # It only seems new because its first posts were not read.
    # The missing are found, but a toll that halves is more likely a part or an old figure.
    is_modest = new.measure == "missing" or 2 * new.value >= old.value
    return (is_modest and bool(new.source)) or new.voices > old.voices
