"""Paper B from top to bottom: the transformer, greedy decoding and every objective's loss.

Ahmad et al. turn tweets into news without one pair of the two. One encoder and one decoder serve
both styles, and an embedding tells them which is meant: l in the equations. They start from XLM, a
pretrained multilingual transformer, tuned by `masked_lm` (section III-A). Then the five losses from
`denoising` to `synthetic` take turns, one update each (III-B). A second model learns `merging`
(III-C). In use, the first restyles each tweet and the second merges them two at a time (IV-C).

This version reads one sentence at a time, so it has no padding, and it leaves out dropout.

Shapes: S source tokens, T target tokens, E width, H heads, D = E / H, V vocabulary.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, logsigmoid

from copydesk import noise
from copydesk.nn.subwords import END, FIRST_TOKEN, MASK, START
from copydesk.text.tree import Tree

NEWS, TWEET = range(2)
PROPOSITIONS = TWEET  # The merging model's second style, which recipes call "clauses".
EPSILON = 1e-12  # in LayerNorm

Ids = list[int]  # a sentence's BPE tokens
Styled = Sequence[tuple[Ids, int]]  # sentences, each with its style
Tokenize = Callable[[list[str]], Ids]


class Attention(nn.Module):
    """Multi-head attention: each row of `x` takes a weighted mean of the rows of `source`."""

    def __init__(self, width: int, heads: int):
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value, self.output = (nn.Linear(width, width) for _ in range(4))

    def forward(self, x: Tensor, source: Tensor, causal: bool = False) -> Tensor:
        """[T, E], [S, E] -> [T, E]. If `causal`, no row sees a later one."""
        q, k, v = (
            rows.unflatten(1, (self.heads, -1)).transpose(0, 1)  # [H, T or S, D]
            for rows in (self.query(x), self.key(source), self.value(source))
        )
        scores = q @ k.transpose(1, 2) / q.shape[2] ** 0.5  # [H, T, S]
        if causal:
            is_later = torch.ones_like(scores, dtype=torch.bool).triu(1)
            scores = scores.masked_fill(is_later, -torch.inf)
        return self.output((scores.softmax(dim=2) @ v).transpose(0, 1).flatten(1))


class Block(nn.Module):
    """XLM's layer. A decoder's also attends to the encoded source, and cannot look ahead."""

    def __init__(self, width: int, heads: int, feed_forward: int, decodes: bool):
        super().__init__()
        self.attention, self.attention_norm = Attention(width, heads), nn.LayerNorm(width, EPSILON)
        if decodes:
            self.cross, self.cross_norm = Attention(width, heads), nn.LayerNorm(width, EPSILON)
        self.widen, self.narrow = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.norm = nn.LayerNorm(width, EPSILON)

    def forward(self, x: Tensor, encoded: Tensor | None = None) -> Tensor:
        """The rows `x` after this block. Given the `encoded` source, it is a decoder's block."""
        x = self.attention_norm(x + self.attention(x, x, causal=encoded is not None))
        if encoded is not None:
            x = self.cross_norm(x + self.cross(x, encoded))
        return self.norm(x + self.narrow(gelu(self.widen(x))))


class Discriminator(nn.Module):
    """A GRU that reads an encoded sentence and gives the logit that it is a tweet (III-B2)."""

    def __init__(self, width: int, hidden: int):
        super().__init__()
        self.input, self.recurrent = nn.Linear(width, 3 * hidden), nn.Linear(hidden, 3 * hidden)
        self.output = nn.Linear(hidden, 1)

    def forward(self, encoded: Tensor) -> Tensor:
        """One logit for the style of a sentence, from a GRU over its encoder states."""
        h = encoded.new_zeros(self.recurrent.in_features)
        for x in encoded:
            x_reset, x_keep, x_new = self.input(x).chunk(3)
            h_reset, h_keep, h_new = self.recurrent(h).chunk(3)
            reset, keep = (x_reset + h_reset).sigmoid(), (x_keep + h_keep).sigmoid()
            h = keep * h + (1 - keep) * (x_new + reset * h_new).tanh()
        return self.output(h)[0]


class PlainRewriter(nn.Module):
    """The encoder E, the decoder D and the discriminator. The defaults are section IV-C's."""

    def __init__(
        self,
        vocabulary: int,
        width: int = 1024,
        heads: int = 8,
        feed_forward: int = 4096,
        layers: int = 6,
        positions: int = 512,
        discriminator: int = 128,  # The paper gives no size; `restyle_paper` has 1024.
    ):
        super().__init__()
        self.token = nn.Embedding(vocabulary, width)
        self.position = nn.Embedding(positions, width)
        self.style = nn.Embedding(2, width)  # in place of XLM's language embedding
        self.norm = nn.LayerNorm(width, EPSILON)
        shape = width, heads, feed_forward
        self.encoder = nn.ModuleList(Block(*shape, decodes=False) for _ in range(layers))
        self.decoder = nn.ModuleList(Block(*shape, decodes=True) for _ in range(layers))
        self.output_bias = nn.Parameter(torch.zeros(vocabulary))
        self.discriminator = Discriminator(width, discriminator)

    def embed(self, ids: Ids, style: int) -> Tensor:
        """Token + position + style [len(ids), E], for the encoder and the decoder alike."""
        tokens, positions = self.token.weight[ids], self.position.weight[: len(ids)]
        return self.norm(tokens + positions + self.style.weight[style])

    def encode(self, sentence: Ids, style: int) -> Tensor:
        """The content vectors z = E(x, l), for START, each token and END: [S + 2, width]."""
        x = self.embed([START, *sentence, END], style)
        for block in self.encoder:
            x = block(x)
        return x

    def decode(self, encoded: Tensor, written: Ids, style: int) -> Tensor:
        """D(z, l): the logits [T + 1, V] of the first token, and of the one after each written."""
        x = self.embed([START, *written], style)
        for block in self.decoder:
            x = block(x, encoded)
        return self.logits(x)

    def logits(self, x: Tensor) -> Tensor:
        """The output layer, whose weights are the token embeddings: [N, E] -> [N, V]."""
        return x @ self.token.weight.T + self.output_bias


@torch.no_grad()
def greedy(model: PlainRewriter, sentence: Ids, style: int, new_style: int) -> Ids:
    """M(x) = D(E(x, l), l'): write the likeliest token until END, or XLM's 1.3 S + 5 tokens."""
    encoded = model.encode(sentence, style)
    limit = min(13 * len(sentence) // 10 + 5, model.position.num_embeddings - 2)
    written: Ids = []
    while sentence and len(written) < limit:
        logits = model.decode(encoded, written, new_style)[-1]
        logits[[START, MASK]] = -torch.inf
        if (token := int(logits.argmax())) == END:
            break
        written.append(token)
    return written


def masked_lm(model: PlainRewriter, sentences: Styled, rng: Generator) -> Tensor:
    """Pretraining (section III-A): the encoder predicts the tokens that were hidden from it."""
    logits, targets = [], []
    for x, style in sentences:
        masked, chosen = noise.mask_tokens(x, rng, MASK, range(FIRST_TOKEN, len(model.output_bias)))
        logits.append(model.logits(model.encode(masked, style)[1:][chosen]))  # 1: skips START
        targets += [x[position] for position in chosen]
    return cross_entropy(torch.cat(logits), torch.tensor(targets))


class Pair(NamedTuple):
    """A sentence to read, and the sentence to write."""

    source: Ids
    source_style: int
    target: Ids
    target_style: int


def translation(model: PlainRewriter, pairs: Sequence[Pair]) -> Tensor:
    """The targets' mean negative log-likelihood. Four objectives differ only in their `pairs`."""
    logits, targets = [], []
    for source, source_style, target, target_style in pairs:
        logits.append(model.decode(model.encode(source, source_style), target, target_style))
        targets += [*target, END]
    return cross_entropy(torch.cat(logits), torch.tensor(targets))


def denoising(model: PlainRewriter, sentences: Styled, rng: Generator) -> Tensor:
    """L_rec (equation 1): restore x, in its own style, from C(x): shuffled, thinned, masked."""
    pairs = [Pair(noise.corrupt(x, rng, MASK), style, x, style) for x, style in sentences]
    return translation(model, pairs)


def back_translation(model: PlainRewriter, sentences: Styled) -> Tensor:
    """L_bt (equation 2): restore x from the model's own version of it in the other style."""
    pairs = []
    for x, style in sentences:
        other = TWEET if style == NEWS else NEWS
        pairs.append(Pair(greedy(model, x, style, other), other, x, style))
    return translation(model, pairs)


def discrimination(model: PlainRewriter, sentences: Styled) -> Tensor:
    """L_D (equation 3): tell the style from z. Its step updates the discriminator alone."""
    losses = []
    for x, style in sentences:
        logit = model.discriminator(model.encode(x, style))
        losses.append(-logsigmoid(logit if style == TWEET else -logit))
    return torch.stack(losses).mean()


def adversarial(model: PlainRewriter, sentences: Styled) -> Tensor:
    """L_adv (equation 4): keep the style out of z. Its step updates the encoder alone."""
    return -discrimination(model, sentences)


def synthetic(
    model: PlainRewriter,
    news: Sequence[Tree],
    tokenize: Tokenize,
    hashtags: Sequence[str],
    rng: Generator,
) -> Tensor:
    """L_syn (equation 5): restore a news sentence y from H(y), a tweet made up from it."""
    pairs = []
    for y in news:
        tweet = noise.synthetic_tweet(y, hashtags, rng)
        pairs.append(Pair(tokenize(tweet), TWEET, tokenize(y.words), NEWS))
    return translation(model, pairs)


def merging(model: PlainRewriter, news: Sequence[Tree], tokenize: Tokenize) -> Tensor:
    """L_m (equation 6): restore a news sentence y from P(y), its clauses stated one by one."""
    pairs = []
    for y in news:
        paragraph = noise.proposition_paragraph(y)
        pairs.append(Pair(tokenize(paragraph), PROPOSITIONS, tokenize(y.words), NEWS))
    return translation(model, pairs)
