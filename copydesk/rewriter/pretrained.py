"""Starting a transformer from a Hugging Face checkpoint of XLM, BERT, DistilBERT or RoBERTa.

Their blocks are ours under other names. Their vocabulary is not: each token of our BPE starts as
the mean of the pieces that spell it in theirs. A folder needs no further package; a name needs
huggingface_hub, from the extra `prepare`.
"""

import json
import pickle
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from copydesk.data.tensor_files import read_tensors
from copydesk.errors import InputError
from copydesk.nn.subwords import Subwords
from copydesk.rewriter.model import Rewriter, RewriterConfig


@dataclass(frozen=True)
class Family:
    """Where a family keeps things. A block's parts are listed in the order of `_PARTS`."""

    block: str
    parts: str
    tables: str = "embeddings.word_embeddings embeddings.position_embeddings embeddings.LayerNorm"
    style: str = "embeddings.token_type_embeddings"
    heads: str = "num_attention_heads"
    specials: str = "[SEP] [CLS] [MASK] [UNK]"  # our END, START and MASK; then the unknown piece
    marks: tuple[str, str, str] = ("", "##", "")  # of a word's first, later and last pieces
    first_position: int = 0


_PARTS = "query key value attention.output attention_norm widen narrow norm".split()
_BERT = (
    "encoder.layer.{i}.{part}",
    """attention.self.query attention.self.key attention.self.value attention.output.dense
    attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm""",
)
_ROBERTA: dict[str, Any] = {"specials": "</s> <s> <mask> <unk>", "first_position": 2}
FAMILIES = {
    "bert": Family(*_BERT),
    "roberta": Family(*_BERT, marks=("Ġ", "", ""), **_ROBERTA),
    "xlm-roberta": Family(*_BERT, marks=("▁", "", ""), **_ROBERTA),
    "distilbert": Family(
        "transformer.layer.{i}.{part}",
        """attention.q_lin attention.k_lin attention.v_lin attention.out_lin sa_layer_norm
        ffn.lin1 ffn.lin2 output_layer_norm""",
        heads="n_heads",
    ),
    "xlm": Family(
        "{part}",
        """attentions.{i}.q_lin attentions.{i}.k_lin attentions.{i}.v_lin attentions.{i}.out_lin
        layer_norm1.{i} ffns.{i}.lin1 ffns.{i}.lin2 layer_norm2.{i}""",
        tables="embeddings position_embeddings layer_norm_emb",
        style="lang_embeddings",
        heads="n_heads",
        specials="</s> </s> <special1> <unk>",
        marks=("", "", "</w>"),
    ),
}
# RoBERTa's pieces are bytes. Those that Latin-1 cannot print are written as U+0100 and onward.
BYTE_LETTERS = {byte: 256 + n for n, byte in enumerate([*range(33), *range(127, 161), 173])}
_VOCABULARIES = ("vocab.txt", "vocab.json", "tokenizer.json")
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


class Checkpoint:
    """A pretrained encoder, with its weights under our names and its own vocabulary."""

    def __init__(self, name: str | Path):
        folder = checkpoint_folder(name)
        with importing(name):
            settings = json.loads((folder / "config.json").read_bytes())
            self.family = _family(settings)
            self.config, self.weights = _rename(read_weights(folder), settings, self.family)
            self.pieces = _read_pieces(folder)
            self.specials = [self.pieces[piece] for piece in self.family.specials.split()]

    def with_subwords(self, subwords: Subwords) -> Rewriter:
        """The encoder over our BPE. Each style starts as the checkpoint's English or only one."""
        model = Rewriter(self.config, subwords)
        spellings = [[i] for i in self.specials[:3]]
        spellings += [self.spell(text) for text in subwords.texts[len(spellings) :]]
        weights = dict(self.weights)
        for name in ("embeddings.token.weight", "output_bias"):
            weights[name] = torch.stack([self.weights[name][ids].mean(dim=0) for ids in spellings])
        model.load_state_dict(weights)
        return model

    def spell(self, token: str) -> list[int]:
        """Their pieces for one of our tokens, longest first, in lower case if that takes fewer."""
        text = token.strip()
        plain = "".join(
            c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c)
        )
        first, later, _ = self.family.marks
        if first == "Ġ":
            text, plain = (
                form.encode().decode("latin-1").translate(BYTE_LETTERS) for form in (text, plain)
            )
        # WordPiece and XLM cut at punctuation too, so there only lower case goes on with a word.
        opens = token[:1].isspace() or not (first or text[:1].islower())
        spellings = [self._longest_first(form, first if opens else later) for form in (text, plain)]
        unknown = self.specials[-1]
        return min(spellings, key=lambda ids: (unknown in ids, len(ids))) or [unknown]

    def _longest_first(self, text: str, mark: str) -> list[int]:
        ids, (_, later, last) = [], self.family.marks
        while text:
            forms = [(len(text), mark + text + last)]
            forms += [(n, mark + text[:n]) for n in range(len(text), 0, -1)] + [(1, text[0])]
            n, piece = next(((n, form) for n, form in forms if form in self.pieces), (1, ""))
            ids.append(self.pieces.get(piece, self.specials[-1]))
            text, mark = text[n:], later
        return ids


@contextmanager
def importing(name: str | Path) -> Iterator[None]:
    """Whatever is wrong with a checkpoint's files becomes one message."""
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, RuntimeError, pickle.UnpicklingError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise InputError(f"{name}: cannot be imported: {cause}") from error


def checkpoint_folder(name: str | Path) -> Path:
    """The folder itself, or that of the download with this name."""
    return Path(name) if Path(name).is_dir() else _download(str(name))


def _download(name: str) -> Path:
    try:
        from huggingface_hub import snapshot_download
    except ImportError as error:
        raise InputError(f"{name}: not a folder, and fetching needs the extra `prepare`") from error
    try:
        for weights in _WEIGHTS:
            wanted = ["config.json", "merges.txt", *_VOCABULARIES, weights]
            folder = Path(snapshot_download(name, allow_patterns=wanted))
            if (folder / weights).exists():
                break
    except Exception as error:  # The hub's errors share no base class.
        cause = str(error).strip().split("\n")[0]
        raise InputError(f"{name}: not a folder, and could not be fetched: {cause}") from error
    return folder


def _family(settings: dict[str, Any]) -> Family:
    if settings.get("model_type") not in FAMILIES:
        raise ValueError(
            f"its type {settings.get('model_type')!r} is none of {', '.join(FAMILIES)}"
        )
    # A checkpoint that computes something else must not load and quietly give other results.
    ours = {"hidden_act": "gelu", "activation": "gelu", "gelu_activation": True, "causal": False}
    ours |= {"position_embedding_type": "absolute", "is_decoder": False, "asm": False}
    for key, value in ours.items():
        if settings.get(key, value) != value:
            raise ValueError(f"it has {key}={settings[key]}, and our layers have {value}")
    return FAMILIES[settings["model_type"]]


def read_weights(folder: Path) -> dict[str, Tensor]:
    """A checkpoint's tensors, under their own names."""
    safe, pickled = (folder / name for name in _WEIGHTS)
    if pickled.exists() and not safe.exists():
        # XLM's own checkpoints are of this kind. `weights_only` runs none of the file's code.
        return torch.load(pickled, "cpu", weights_only=True)
    return read_tensors(safe)[0]


def _read_pieces(folder: Path) -> dict[str, int]:
    listed, mapped, whole = (folder / name for name in _VOCABULARIES)
    if listed.exists():
        return {p: i for i, p in enumerate(listed.read_text(encoding="utf-8").split("\n")) if p}
    if mapped.exists():
        return json.loads(mapped.read_bytes())
    pieces = json.loads(whole.read_bytes())["model"]["vocab"]
    return pieces if isinstance(pieces, dict) else {p: i for i, (p, _) in enumerate(pieces)}


def _rename(
    stored: dict[str, Tensor], settings: dict[str, Any], family: Family
) -> tuple[RewriterConfig, dict[str, Tensor]]:
    token, position, norm = family.tables.split()
    # A checkpoint saved with a head has the encoder under a prefix, such as "bert.".
    prefix = min((k for k in stored if k.endswith(f"{token}.weight")), key=len, default="")
    prefix = prefix.removesuffix(f"{token}.weight")
    theirs = {
        key.removeprefix(prefix).replace(".gamma", ".weight").replace(".beta", ".bias"): x.float()
        for key, x in stored.items()
    }
    table = theirs[f"{token}.weight"]
    styles = theirs.get(f"{family.style}.weight", torch.zeros_like(table[:1]))
    english = (settings.get("lang2id") or {}).get("en", 0) if len(styles) > 1 else 0
    ours = {
        "embeddings.token.weight": table,
        "embeddings.position.weight": theirs[f"{position}.weight"][family.first_position :],
        "embeddings.style.weight": styles[english].repeat(len(RewriterConfig.styles.split(",")), 1),
        "embeddings.norm.weight": theirs[f"{norm}.weight"],
        "embeddings.norm.bias": theirs[f"{norm}.bias"],
        # Only XLM's head is, like ours, the embeddings and a bias with no layer before them.
        "output_bias": theirs.get("pred_layer.proj.bias", table.new_zeros(len(table))),
    }
    layers = settings.get("num_hidden_layers") or settings["n_layers"]
    for i in range(layers):
        for kind in ("weight", "bias"):
            names = (family.block.format(i=i, part=p.format(i=i)) for p in family.parts.split())
            found = [theirs[f"{name}.{kind}"] for name in names]
            ours[f"encoder.{i}.attention.input.{kind}"] = torch.cat(found[:3])
            for part, tensor in zip(_PARTS[3:], found[3:], strict=True):
                ours[f"encoder.{i}.{part}.{kind}"] = tensor
    config = RewriterConfig(
        width=table.shape[1],
        heads=settings[family.heads],
        feed_forward=len(ours["encoder.0.widen.bias"]),
        positions=len(ours["embeddings.position.weight"]),
        epsilon=settings.get("layer_norm_eps", 1e-12),
        encoder_layers=layers,
        decoder_layers=0,
    )
    return config, ours
