"""A plain `Rewriter` as transformers' BART, and as a CTranslate2 model.

BART has the same layers: post-norm blocks, learned positions, a norm on the embeddings, tied output
weights. It has no styles, so the first is added to its positions.
"""

import multiprocessing
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, lru_cache
from typing import Any

import torch
from torch import Tensor, nn

from copydesk.dae.model import padded
from copydesk.nn.loss import IGNORED
from copydesk.nn.subwords import END, MASK, START
from copydesk.rewriter.model import Rewriter

Sentences = Sequence[Sequence[int]]
Greedy = Callable[[Sentences, int], list[list[int]]]  # sources and a limit -> outputs

_BART_NAMES = {
    "attention.output": "self_attn.out_proj",
    "attention_norm": "self_attn_layer_norm",
    "cross.output": "encoder_attn.out_proj",
    "cross_norm": "encoder_attn_layer_norm",
    "widen": "fc1",
    "narrow": "fc2",
    "norm": "final_layer_norm",
    "attention.input": "self_attn.q_proj self_attn.k_proj self_attn.v_proj",
    "cross.query": "encoder_attn.q_proj",
    "cross.source": "encoder_attn.k_proj encoder_attn.v_proj",
}


def padded_tensor(rows: Sentences, fill: int, device: torch.device) -> Tensor:
    """The rows as [B, longest], each filled out at its end."""
    return torch.from_numpy(padded(rows, fill)).to(device)


def before_end(row: list[int]) -> list[int]:
    """The ids before the first END, or all of them."""
    return row[: row.index(END)] if END in row else row


def _positions(model: Rewriter) -> Tensor:
    return (model.embeddings.position.weight + model.embeddings.style.weight[0]).detach()


class Bart(nn.Module):
    """A copy of a rewriter's weights in transformers' BART."""

    def __init__(self, model: Rewriter, dtype: torch.dtype = torch.float32):
        import transformers

        super().__init__()
        ours = model.config
        config = transformers.BartConfig(
            vocab_size=len(model.subwords),
            d_model=ours.width,
            max_position_embeddings=ours.positions,
            dropout=ours.dropout,
            attention_dropout=ours.dropout,
            **{f"{s}_layers": getattr(ours, f"{s}_layers") for s in ("encoder", "decoder")},
            **{f"{s}_attention_heads": ours.heads for s in ("encoder", "decoder")},
            **{f"{s}_ffn_dim": ours.feed_forward for s in ("encoder", "decoder")},
            eos_token_id=END,
            bos_token_id=START,
            decoder_start_token_id=START,
            pad_token_id=MASK,
            forced_eos_token_id=None,
        )
        self.bart = transformers.BartForConditionalGeneration(config).to(model.device)
        weights = self.bart.state_dict()
        weights["model.shared.weight"].copy_(model.embeddings.token.weight.detach())
        weights["final_logits_bias"].copy_(model.output_bias.detach())
        for side in ("encoder", "decoder"):
            weights[f"model.{side}.embed_positions.weight"][2:] = _positions(model)
            for kind, value in model.embeddings.norm.state_dict().items():
                weights[f"model.{side}.layernorm_embedding.{kind}"].copy_(value)
            for name, value in getattr(model, side).state_dict().items():
                layer, *part, kind = name.split(".")
                targets = _BART_NAMES[".".join(part)].split()
                for target, piece in zip(targets, value.chunk(len(targets)), strict=True):
                    weights[f"model.{side}.layers.{layer}.{target}.{kind}"].copy_(piece)
        for module in self.modules():
            if isinstance(module, nn.LayerNorm):
                module.eps = ours.epsilon
        self.to(dtype)

    def _inputs(self, sources: Sentences) -> dict[str, Tensor]:
        ids = padded_tensor(
            [[START, *source, END] for source in sources], IGNORED, self.bart.device
        )
        return {"input_ids": ids.clamp(min=0), "attention_mask": ids >= 0}

    def loss(self, sources: Sentences, targets: Sentences) -> Tensor:
        """The mean cross-entropy of the targets, given the sources."""
        labels = padded_tensor([[*target, END] for target in targets], IGNORED, self.bart.device)
        return self.bart(**self._inputs(sources), labels=labels, use_cache=False).loss

    def greedy(self, sources: Sentences, limit: int) -> list[list[int]]:
        """Greedy outputs of at most `limit` tokens, by `generate`."""
        was_training = self.training
        self.eval()
        rows = self.bart.generate(**self._inputs(sources), max_new_tokens=limit + 1).tolist()
        self.train(was_training)
        return [before_end(row[1 : limit + 1]) for row in rows]


class CTranslate2:
    """A rewriter in CTranslate2. It has its own process, lest two thread pools slow each other."""

    def __init__(self, model: Rewriter):
        self.folder, self.device = tempfile.TemporaryDirectory(), model.device.type
        _specification(model).save(self.folder.name)

    def set_to(self, compute_type: str, workers: int, threads: int) -> Greedy:
        """Greedy decoding by so many workers, each with so many threads and a share of a batch."""

        def greedy(sources: Sentences, limit: int) -> list[list[int]]:
            setting = self.folder.name, self.device, compute_type, workers, threads
            return _process().submit(_translate, setting, sources, limit).result()

        return greedy


@cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


@lru_cache(maxsize=1)
def _translator(folder: str, device: str, compute_type: str, workers: int, threads: int) -> Any:
    from ctranslate2 import Translator

    return Translator(
        folder, device, compute_type=compute_type, inter_threads=workers, intra_threads=threads
    )


def _translate(setting: tuple[Any, ...], sources: Sentences, limit: int) -> list[list[int]]:
    translator = _translator(*setting)
    results = translator.translate_batch(
        [[str(i) for i in (START, *source, END)] for source in sources],
        beam_size=1,
        max_batch_size=-(-len(sources) // translator.num_translators),
        max_decoding_length=limit + 1,
    )
    return [[*map(int, result.hypotheses[0][:limit])] for result in results]


def _specification(model: Rewriter) -> Any:
    from ctranslate2 import specs

    def linear(spec: Any, weight: Tensor, bias: Tensor) -> None:
        spec.weight, spec.bias = (x.numpy(force=True) for x in (weight, bias))

    def norm(spec: Any, layer: Any) -> None:
        spec.gamma, spec.beta = (x.numpy(force=True) for x in layer.parameters())

    def sublayer(spec: Any, targets: Sequence[Any], layers: Sequence[Any], after: Any) -> None:
        for target, layer in zip(targets, layers, strict=True):
            linear(target, *layer.parameters())
        norm(spec.layer_norm, after)

    ours, table = model.config, model.embeddings.token.weight
    layers, gelu = (ours.encoder_layers, ours.decoder_layers), specs.Activation.GELU
    whole = specs.TransformerSpec.from_config(
        layers, ours.heads, pre_norm=False, activation=gelu, layernorm_embedding=True
    )
    whole.encoder.embeddings[0].weight = whole.decoder.embeddings.weight = table.numpy(force=True)
    linear(whole.decoder.projection, table, model.output_bias)
    block: Any
    for side, blocks in ((whole.encoder, model.encoder), (whole.decoder, model.decoder)):
        side.scale_embeddings = False
        side.position_encodings.encodings = _positions(model).numpy(force=True)
        norm(side.layernorm_embedding, model.embeddings.norm)
        for spec, block in zip(side.layer, blocks, strict=True):
            own, ffn = spec.self_attention, spec.ffn
            projections = block.attention.input, block.attention.output
            sublayer(own, own.linear, projections, block.attention_norm)
            sublayer(ffn, (ffn.linear_0, ffn.linear_1), (block.widen, block.narrow), block.norm)
            if side is whole.decoder:
                crossing = block.cross.query, block.cross.source, block.cross.output
                sublayer(spec.attention, spec.attention.linear, crossing, block.cross_norm)
    tokens = [str(i) for i in range(len(table))]
    whole.register_source_vocabulary(tokens)
    whole.register_target_vocabulary(tokens)
    config = whole.config
    config.bos_token = config.decoder_start_token = str(START)
    config.eos_token, config.unk_token = str(END), str(MASK)
    config.layer_norm_epsilon = ours.epsilon
    whole.validate()
    whole.optimize()
    return whole
