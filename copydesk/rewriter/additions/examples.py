"""Our objectives, beside the paper's."""

from copydesk.english.endings import with_marks
from copydesk.rewriter.additions import pairs
from copydesk.rewriter.examples import WriterExamples
from copydesk.rewriter.pairs import Draw, Pair

_OURS = {
    "headline": (pairs.headline, "tweet", "news"),
    "post": (pairs.post, "news", "tweet"),
    "fuse": (pairs.fuse, "clauses", "news"),
}


class ExtendedWriterExamples(WriterExamples):
    """The batches of the paper's objectives and of ours."""

    paired = {**WriterExamples.paired, **_OURS}

    def pair(self, name: str, draw: Draw) -> Pair:
        """In our targets, another form of a source's word is that word and a mark of its ending."""
        source, target = super().pair(name, draw)
        return source, with_marks(target, source, draw.lexicon) if name in _OURS else target
