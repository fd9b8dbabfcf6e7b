"""A copy head: the decoder points at source positions, and is told where it pointed.

It is not in the paper. Without it, a model spends its first hours learning to spell out, through
a softmax over the vocabulary, the word that it is already attending to.
"""

import torch
from torch import Tensor, nn

from copydesk.nn.taps import tap

# Distances beyond this share one learned value.
REACH = 32


class CopyHead(nn.Module):
    """Scores source positions. With `keep_order`, only those after the one copied last."""

    def __init__(self, hidden: int, keep_order: bool):
        super().__init__()
        self.keep_order = keep_order
        self.query = nn.Linear(hidden, hidden)
        self.jump = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.spare = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.room = nn.Parameter(torch.zeros(2 * REACH + 1))
        self.spare_input = nn.Embedding(2 * REACH + 1, hidden)
        nn.init.normal_(self.spare_input.weight, std=0.1)

    def read(self, values: Tensor, owners: Tensor, previous: Tensor, spare: Tensor) -> Tensor:
        """What the decoder learns of its place in the source: [R, H].

        `previous` [R] is the position copied last, or -1. `spare` [R] is the number of words after
        it, less the countdown: how many must still be left out.
        """
        slots = owners * values.shape[1] + previous.clamp(min=0)
        state = values.flatten(0, 1).index_select(0, slots) * (previous >= 0)[:, None]
        return state + self.spare_input(_bucket(spare)).to(state.dtype)

    def scores(
        self,
        matches: Tensor,  # [R, S] the products of the queries and the source's states
        previous: Tensor,  # [R]
        countdown: Tensor,  # [R]
        lengths: Tensor,  # [R] of each row's source
        words_from: Tensor,  # [R, S + 1] the words at and after each position
    ) -> Tensor:
        """The logit of copying each position: [R, S]."""
        position = torch.arange(matches.shape[1], device=matches.device)
        closed = position >= lengths[:, None]
        if self.keep_order:
            closed |= position <= previous[:, None]
        scores = matches + self._bias(previous, countdown, words_from)
        return tap("copy.scores", scores.masked_fill(closed, -torch.inf))

    def _bias(self, previous: Tensor, countdown: Tensor, words_from: Tensor) -> Tensor:
        """The part of each position's score that needs no content: [R], [R], [R, S + 1] -> [R, S].

        It is three learned values: for the length of the jump, for the words to spare after it,
        and, if the position holds a word, for the room that the countdown leaves.
        """
        spare, is_word = words_from[:, :-1] - countdown[:, None], -words_from.diff()
        jump = torch.arange(spare.shape[1], device=spare.device) - previous[:, None]
        room = is_word * _look_up(self.room, countdown[:, None])
        # Adam moves a number by about the learning rate a step; these must reach tens in time.
        return 8 * (_look_up(self.jump, jump) + _look_up(self.spare, spare) + room)


def _bucket(distance: Tensor) -> Tensor:
    return distance.clamp(-REACH, REACH) + REACH


def _look_up(table: Tensor, distance: Tensor) -> Tensor:
    return table.float().index_select(0, _bucket(distance).flatten()).view_as(distance)
