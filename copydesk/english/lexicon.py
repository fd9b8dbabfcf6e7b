"""What a corpus says about English words: how common they are, their case, and verbs' forms.

`copydesk prepare lexicon` counts it. The file is a header, then one entry a line, parted by tabs:

    word    Red      5210   B     usual form, count, flags
    name    red cross               two words that are a name together
    verb    sink sinks sank sunk sinking
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

from copydesk.errors import InputError
from copydesk.text.files import stream_lines

SHIPPED = Path(__file__).parent / "shipped"
HEADER = "copydesk lexicon 1"
# A word's flags: it has a capital before a name ("Mount"), or after one ("River"); it is often an
# acronym ("US"); it is hardly ever without a capital; it is a place; it is a name that takes "the".
BEFORE_NAME, AFTER_NAME, ACRONYM, NAME, PLACE, THE = "BAUNPT"
# Of a verb's form: it is nearly always a noun ("floods"), or nearly always a verb ("lowers").
NOUN, VERB = "nv"
VERB_TAGS = ("VBP", "VBZ", "VBD", "VBN", "VBG")
UNSEEN = "?"  # a verb's form that the corpus lacks


@dataclass(frozen=True)
class Lexicon:
    """Counts, case and verb forms. Keys are in lower case."""

    forms: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    verbs: dict[str, list[str]] = field(default_factory=dict)  # by lemma, in order of VERB_TAGS

    @staticmethod
    def read(path: Path) -> "Lexicon":
        """The lexicon in a file."""
        lexicon, lines = Lexicon(), stream_lines(path)
        if next(lines, "") != HEADER:
            raise InputError(f"{path}: does not start with {HEADER!r}")
        for number, line in enumerate(lines, 2):
            match line.split("\t"):
                case ["word", form, count, flags] if count.isdecimal():
                    key = form.lower()
                    lexicon.forms[key], lexicon.counts[key] = form, int(count)
                    lexicon.flags[key] = flags
                case ["name", pair]:
                    lexicon.names.add(pair)
                case ["verb", forms] if forms.count(" ") == len(VERB_TAGS) - 1:
                    lexicon.verbs[forms.split()[0]] = forms.split()
                case _:
                    raise InputError(f"{path}, line {number}: not an entry of a lexicon")
        return lexicon

    def lines(self) -> Iterator[str]:
        """The lines of its file."""
        yield HEADER
        for key in sorted(self.forms):
            yield f"word\t{self.forms[key]}\t{self.counts[key]}\t{self.flags[key]}"
        yield from (f"name\t{pair}" for pair in sorted(self.names))
        yield from (f"verb\t{' '.join(self.verbs[lemma])}" for lemma in sorted(self.verbs))

    def has(self, key: str, flag: str) -> bool:
        """Whether a word has a flag, such as PLACE."""
        return flag in self.flags.get(key, "")

    def is_common(self, key: str) -> bool:
        """Whether the key is a known word that is usually in lower case."""
        return self.forms.get(key) == key

    def surprise(self, key: str) -> float:
        """A word's negative log probability, in nats. An unknown word counts as seen once."""
        return self._log_total - math.log(self.counts.get(key, 1))

    def inflect(self, lemma: str, tag: str) -> str | None:
        """ "sink", "VBD" -> "sank" """
        form = self.verbs[lemma][VERB_TAGS.index(tag)] if lemma in self.verbs else UNSEEN
        return None if form == UNSEEN else form

    def lemmas(self, key: str) -> list[str]:
        """The verbs that the key may be a form of."""
        return self._lemmas.get(key, [])

    def lemma(self, key: str) -> str:
        """The likeliest verb that the key is a form of; the key itself if there is none."""

        def standing(lemma: str) -> tuple[int, int]:
            return len({*self.verbs[lemma]} - {UNSEEN}) > 2, self.counts.get(lemma, 0)

        return max(self.lemmas(key), key=standing, default=key)

    def relatives(self, keys: Iterable[str]) -> set[str]:
        """Every form of every verb among the keys."""
        lemmas = {lemma for key in keys for lemma in self.lemmas(key)}
        return {form for lemma in lemmas for form in self.verbs[lemma]} - {UNSEEN}

    @cached_property
    def _log_total(self) -> float:
        return math.log(sum(self.counts.values()) + 1)

    @cached_property
    def _lemmas(self) -> dict[str, list[str]]:
        lemmas: dict[str, list[str]] = {}
        for lemma, forms in self.verbs.items():
            for form in set(forms) - {UNSEEN}:
                lemmas.setdefault(form, []).append(lemma)
        return lemmas


@cache
def shipped_lexicon() -> Lexicon:
    """The lexicon inside the package, read once."""
    return Lexicon.read(SHIPPED / "lexicon.txt.xz")
