"""An editor's first weights, from a Hugging Face checkpoint of BART.

BART's blocks are ours under other names, and its byte-level merges are a BPE of our kind. Only the
tokens that the training text uses most are kept, each with its own pretrained embedding.
"""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from copydesk.bpe import BPE
from copydesk.bpe.codes import BYTE_TOKENS
from copydesk.editor.model import Editor, EditorConfig
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.pretrained import BYTE_LETTERS, checkpoint_folder, importing, read_weights

_SPECIALS = ("</s>", "<s>", "<mask>")  # our END, START and MASK
_FIRST_POSITION = 2
_BYTES = {letter: byte for byte, letter in BYTE_LETTERS.items()}
# Each of our layers, and the layers of BART that are stacked to make it.
_BLOCK = {
    "attention.input": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attention.output": ["self_attn.out_proj"],
    "attention_norm": ["self_attn_layer_norm"],
    "widen": ["fc1"],
    "narrow": ["fc2"],
    "norm": ["final_layer_norm"],
}
_CROSS = {
    "cross.query": ["encoder_attn.q_proj"],
    "cross.source": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross.output": ["encoder_attn.out_proj"],
    "cross_norm": ["encoder_attn_layer_norm"],
}


class Bart:
    """A checkpoint of BART: its settings, weights and merges."""

    def __init__(self, name: str | Path):
        folder = checkpoint_folder(name)
        with importing(name):
            self.settings = json.loads((folder / "config.json").read_bytes())
            ours = {"model_type": "bart", "activation_function": "gelu", "scale_embedding": False}
            for key, value in ours.items():
                if self.settings.get(key, value) != value:
                    raise ValueError(f"it has {key}={self.settings[key]}; an editor needs {value}")
            stored = read_weights(folder).items()
            self.weights = {key.removeprefix("model."): x.float() for key, x in stored}
            pieces = json.loads((folder / "vocab.json").read_bytes())
            self.specials = [pieces[special] for special in _SPECIALS]
            self.rows = {_as_bytes(piece): row for piece, row in pieces.items()}
            lines = (folder / "merges.txt").read_text(encoding="utf-8").splitlines()[1:]
            self.bpe = _bpe_of([_as_bytes(part) for part in line.split(" ")] for line in lines)

    @property
    def shape(self) -> dict[str, int]:
        """The settings of an editor that the checkpoint fixes."""
        return {
            "width": self.settings["d_model"],
            "heads": self.settings["encoder_attention_heads"],
            "feed_forward": self.settings["encoder_ffn_dim"],
        }

    def subwords(self, lines: Iterable[str], size: int) -> Subwords:
        """The commonest tokens of these lines, and all that they are merged from.

        No merge that such a token needs is lost, so it is found wherever the whole BPE finds it.
        """
        counts = Counter(chain.from_iterable(self.bpe.encode_batch(lines)))
        kept = set(range(len(BYTE_TOKENS)))
        # BART's merges are in order of frequency in its own text, which Zipf's law turns to counts.
        prior = counts.total() / 20
        for token in sorted(range(len(self.bpe)), key=lambda i: -counts[i] - prior / (i + 1)):
            pending = [token] if len(kept) < size else []
            while pending:
                if (i := pending.pop()) not in kept:
                    kept.add(i)
                    pending += self.bpe.merges[i - len(BYTE_TOKENS)]
        merges = (self.bpe.merges[i - len(BYTE_TOKENS)] for i in sorted(kept)[len(BYTE_TOKENS) :])
        return Subwords(_bpe_of([self.bpe.tokens[part] for part in merge] for merge in merges))

    def editor(self, config: EditorConfig, subwords: Subwords) -> Editor:
        """A stack with fewer layers than BART's takes them at even steps, from first to last."""
        model, theirs = Editor(config, subwords), self.weights
        rows = self.specials + [self.rows[token] for token in subwords.bpe.tokens]
        ours: dict[str, Tensor] = {"embeddings.token.weight": theirs["shared.weight"][rows]}
        for stack, embeddings in (("encoder", "embeddings"), ("decoder", "target_embeddings")):
            positions = theirs[f"{stack}.embed_positions.weight"][_FIRST_POSITION:]
            ours[f"{embeddings}.position.weight"] = positions[: config.positions]
            ours[f"{embeddings}.style.weight"] = torch.zeros(len(model.styles), config.width)
            parts = _BLOCK | _CROSS if stack == "decoder" else _BLOCK
            last, count = self.settings[f"{stack}_layers"] - 1, len(getattr(model, stack))
            for kind in ("weight", "bias"):
                ours[f"{embeddings}.norm.{kind}"] = theirs[f"{stack}.layernorm_embedding.{kind}"]
                for i, j in enumerate(np.linspace(0, last, count).round().astype(int)):
                    for part, names in parts.items():
                        found = [theirs[f"{stack}.layers.{j}.{name}.{kind}"] for name in names]
                        ours[f"{stack}.{i}.{part}.{kind}"] = torch.cat(found)
        if model.follow is not None:  # Copying starts about as likely as BART's best guess.
            ours |= {"follow.weight": torch.zeros(1, config.width), "follow.bias": torch.ones(1)}
        model.load_state_dict(model.state_dict() | ours)
        return model


def _as_bytes(piece: str) -> bytes:
    return piece.translate(_BYTES).encode("latin-1", "replace")


def _bpe_of(merges: Iterable[list[bytes]]) -> BPE:
    ids, pairs = {token: i for i, token in enumerate(BYTE_TOKENS)}, []
    for left, right in merges:
        pairs.append((ids[left], ids[right]))
        ids[left + right] = len(ids)
    return BPE(pairs)
