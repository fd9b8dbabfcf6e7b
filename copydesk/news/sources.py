"""Who stands behind a post, and whether that is an authority or a news outlet.

Where a name stands is a matter of form: "RT @name", "- Name", "name said". What it names is
learned: a ridge regression over the editor's token embeddings, fitted to the examples in
`sources.txt`. That is quick, so it is fitted afresh for whichever editor is loaded.
"""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from copydesk.editor.model import Editor
from copydesk.english.hashtags import split_hashtag
from copydesk.english.lexicon import SHIPPED, shipped_lexicon
from copydesk.english.roles import Role, role_of
from copydesk.text.exports import Posted
from copydesk.text.files import stream_lines

EXAMPLES = SHIPPED / "sources.txt"
RIDGE = 0.5
# Examples score 1 or -1. The bar is above 0, since a false source costs more than a missed one.
# One whom the editor's sentence quotes is likelier to be a source, and has a lower bar.
BAR, QUOTED_BAR = 0.25, 0.0

_HANDLE = re.compile(r"(?:\b[RM]T:? ?|\bvia:? |(?:^|\s)[-–—] |[\"“]|^(?=@\w+:))@(\w{1,40})")
_OUTLET = re.compile(r"\(([A-Z][\w ]{1,30})\)|\s[-–—|] ((?:[A-Z][\w.]{0,20} ?){1,4})(?=http|#|$)")
# As the editor writes an attribution.
_SAID = re.compile(
    r"(?:^|, |(?<=[a-z])\. )((?:[^\s,]+(?<![a-z]\.) ){1,6}?)"
    r"(?:ha(?:s|ve) )?(?:said|says?|reported|confirm(?:s|ed)?)\b"
    r"|[Aa]ccording to ([^,]{1,60}?)(?:,|\.$|\. [A-Z])"
)


def credits(post: Posted) -> list[str]:
    """ "RT @desk: Dam bursts - Orvane Times" -> "@desk", "Orvane Times", and then its author."""
    handles = [f"@{handle}" for handle in _HANDLE.findall(post.text)]
    outlets = ["".join(match).strip() for match in _OUTLET.findall(post.text)]
    return [*handles, *outlets, *filter(None, [post.author[:80]])]


def speakers(news: str) -> list[str]:
    """ "12 people died, the coast guard said." -> "the coast guard" """
    return ["".join(match).strip() for match in _SAID.findall(news)]


def actor(news: str) -> list[str]:
    """The word before an early verb: "The coroner has lowered the toll." -> "coroner" """
    words = news.split()[:5]
    roles = [role_of(word) for word in words]
    if Role.VERB not in roles or any(word[0].isdigit() for word in words):
        return []
    subject = [word for word in words[: roles.index(Role.VERB)] if word not in ("has", "have")]
    return [word for word in subject[-1:] if role_of(word) is Role.CONTENT]


class SourceJudge:
    """`is_source("@OrvanePolice")` is True, and `is_source("my uncle")` is False."""

    def __init__(self, model: Editor):
        self.subwords = model.subwords
        # A copy: a weight that numpy shares would be rounded anew for every search.
        self.table = model.embeddings.token.weight.detach().float().cpu().clone().numpy()
        self.centre = self.table.mean(axis=0)
        labels, names = zip(*(line.split("\t") for line in stream_lines(EXAMPLES)), strict=True)
        rows = self.features(names)
        targets = np.where(np.array(labels) == "yes", 1, -1)
        self.weights = rows.T @ np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), targets)
        self.is_source = cache(self._is_source)

    def features(self, names: Sequence[str]) -> np.ndarray:
        """[names, E]: the mean direction of a name's words, as typed and in two other cases."""
        rows = []
        for name in names:
            words = self.subwords.encode(f"{name} {name.lower()} {name.title()}".split())
            rows.append(sum(unit(self.table[ids] - self.centre).mean(axis=0) for ids in words))
        return unit(np.array(rows))

    def _is_source(self, name: str, is_quoted: bool = False) -> bool:
        words = re.findall(r"\w+", re.sub("^[Tt]he ", "", name))
        if len(words) == 1:  # A handle runs its words together.
            words = split_hashtag(words[0], shipped_lexicon())
        score = self.features([" ".join(words)])[0] @ self.weights if words else -1
        return bool(score > (QUOTED_BAR if is_quoted else BAR))


def unit(rows: np.ndarray) -> np.ndarray:
    """The rows, each scaled to length 1."""
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-9)
