"""The tweets paper's transformer with the compression paper's countdown, and a critic.

The encoder is not told the job, so one pass over a sentence serves all its shortenings and the
critic. The decoder's style says what to write:

    news       a post's kind, its news and its figures
    tweet      news as a post
    sentence   a shorter sentence, by deletion
    headline   the same in a headline's grammar
    phrase     a noun phrase that names the subject and claims nothing
    choice     which of two news items a paragraph needs: both, the earlier or the later
    paragraph  several items as one text
    proof      whether a post's news is good, thin or false
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from copydesk.editor.critic import Critic
from copydesk.nn.ragged import Ragged
from copydesk.nn.subwords import Subwords
from copydesk.nn.taps import tap
from copydesk.nn.transformer import Embeddings
from copydesk.rewriter.model import NO_BUDGET, Rewriter, RewriterConfig
from copydesk.settings import PositiveInt

STYLES = ("news", "tweet", "sentence", "headline", "phrase", "choice", "paragraph", "proof")
SOURCE_STYLE = 0  # of every source
BETWEEN_ITEMS = " // "
# The countdown is read through so many overlapping bumps, spread evenly over log(1 + words).
BUMPS, BUMP_SPACING = 16, 0.28


@dataclass(frozen=True)
class EditorConfig(RewriterConfig):
    """An editor's shape. The defaults are bart-base's width, with half of its decoder."""

    width: int = 768
    heads: int = 12
    feed_forward: int = 3072
    positions: int = 256
    dropout: float = 0.0
    epsilon: float = 1e-5
    decoder_layers: int = 3
    styles: str = ",".join(STYLES)
    copy: bool = True
    follow: bool = True
    critic_width: PositiveInt = 256
    critic_layers: PositiveInt = 2


class Editor(Rewriter):
    """A rewriter with a countdown that is a ceiling, and a critic of shortenings."""

    config: EditorConfig

    def __init__(self, config: EditorConfig, subwords: Subwords):
        super().__init__(config, subwords)
        # As in BART, the decoder shares the token table, but has positions and a norm of its own.
        self.target_embeddings = Embeddings(config, 0, len(self.styles))
        self.words_left = nn.Linear(BUMPS, config.width, bias=False)
        nn.init.zeros_(self.words_left.weight)
        self.critic = Critic(config.width, config.critic_width, config.critic_layers)

    @staticmethod
    def longest_output(tokens: Any) -> Any:
        """A terse post grows, and its kind and figures are written too."""
        return 3 * tokens // 2 + 24

    def embed_target(self, text: Ragged, countdown: Tensor) -> Tensor:
        """Here the countdown is a ceiling: the output may end with words to spare.

        Neighbouring counts share bumps, so what is learned at 17 words serves at 18.
        """
        left = tap("decoder.countdown", countdown)[:, None]
        place = (left.clamp(min=0).log1p() / BUMP_SPACING).clamp(max=BUMPS - 1)
        distance = place - torch.arange(BUMPS, device=left.device)
        bumps = (-distance.square()).exp() * (left > NO_BUDGET // 2)
        extra = self.words_left(bumps.to(self.words_left.weight.dtype))
        return self.target_embeddings.place(self.embeddings.token(text.ids), text, extra)
