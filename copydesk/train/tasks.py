"""What differs between the kinds of run: the corpus, the first weights, batches, objective."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import torch

from copydesk.bpe import BPE
from copydesk.dae import corpus as corpora
from copydesk.dae.examples import Batches
from copydesk.dae.loss import reconstruction
from copydesk.dae.model import Compressor
from copydesk.dae.recipes import CompressorRecipe
from copydesk.data.examples import Examples
from copydesk.data.recipe import Recipe
from copydesk.data.store import Store, by_style
from copydesk.editor.model import Editor
from copydesk.editor.training.examples import EditorBatches
from copydesk.editor.training.objective import editing
from copydesk.editor.training.recipes import EditorRecipe
from copydesk.errors import InputError
from copydesk.models import folder as model_folder
from copydesk.models.folder import Model
from copydesk.nn.subwords import END, Subwords
from copydesk.nn.transformer import Shape
from copydesk.pruner.corpus import KINDS, TreeSpool
from copydesk.pruner.examples import OutlineBatches, outlining
from copydesk.pruner.model import UPPER, Pruner
from copydesk.pruner.recipes import PrunerRecipe
from copydesk.rewriter.corpus import TweetSpool
from copydesk.rewriter.examples import TweetBatches
from copydesk.rewriter.loss import language_model, translation
from copydesk.rewriter.model import Rewriter, grown
from copydesk.rewriter.objectives import take_turn
from copydesk.rewriter.pretrained import Checkpoint
from copydesk.rewriter.pretraining.corpus import Spool
from copydesk.rewriter.pretraining.examples import StyledBatches
from copydesk.rewriter.recipes import RewriterRecipe, TransformerRecipe, WriterRecipe
from copydesk.rewriter.sentence_encoder import FrozenEncoder
from copydesk.text.files import STDIN
from copydesk.text.vocabulary import Vocabulary, read_vectors
from copydesk.train.distributed import Objective
from copydesk.train.editor_start import begin_editor, labelled_files

# What a run may change in the model that it starts from. The rest fixes the shape of its weights.
_FREE_IN_COMPRESSOR = "beam new_words keep_order".split()
_FREE = "dropout decoder_layers styles copy follow short_list countdown discriminator".split()
_NAMES = {Compressor: "compressor like dae", Pruner: "pruner", Rewriter: "transformer"}
_SENTENCE_ENCODER_TOKENS = 16_000


@dataclass(frozen=True)
class Materials:
    """The files and models that a run starts from, by the names of their flags."""

    data: Sequence[str] = ()
    start: str | None = None
    vectors: str | None = None
    codes: str | None = None
    sentence_model: str | None = None


def begin(
    recipe: Recipe, assignments: Sequence[str], given: Materials, corpus: Path
) -> tuple[Recipe, Model]:
    """Prepare the corpus. Gives the recipe as it now stands, and the model at step 0."""
    if not (given.data or isinstance(recipe, CompressorRecipe)):
        given = replace(given, data=[STDIN])
    if isinstance(recipe, PrunerRecipe):
        return _pruner(recipe, assignments, given, corpus)
    if isinstance(recipe, EditorRecipe):
        _refuse(given, ["codes", "vectors", "sentence_model"])
        return begin_editor(recipe, assignments, given.data, given.start or recipe.start, corpus)
    is_compressor = isinstance(recipe, CompressorRecipe)
    start = (
        None
        if given.start is None
        else _open(given.start, Compressor if is_compressor else Rewriter)
    )
    if isinstance(start, Editor):
        raise InputError(f"{given.start} learned from examples: go on with `copydesk train tune`")
    unused = ["codes"] if is_compressor else ["vectors", "sentence_model"]
    if isinstance(start, Compressor | Rewriter):  # It has its own.
        unused = ["codes", "vectors", "sentence_model"]
    _refuse(given, unused)

    if start is not None:
        # An encoder alone says nothing about the decoder or about what it will be trained for.
        own = _FREE if isinstance(recipe, WriterRecipe) else ["decoder_layers"]
        kept = {key: getattr(recipe.model, key) for key in own if _lacks_decoder(start)}
        recipe = replace(recipe, model=replace(start.config, **kept))
    before, recipe = recipe, recipe.change(assignments)
    free = {
        key: getattr(before.model, key) for key in (_FREE_IN_COMPRESSOR if is_compressor else _FREE)
    }
    if start is not None and replace(recipe.model, **free) != before.model:
        raise InputError("--set cannot change the shape of the model that --from names")

    torch.manual_seed(recipe.seed)
    model: Model
    if isinstance(recipe, CompressorRecipe):
        assert start is None or isinstance(start, Compressor)
        model = _compressor(recipe, given, corpus, start)
    else:
        assert isinstance(recipe, RewriterRecipe) and not isinstance(start, Compressor)
        model = _transformer(recipe, given, corpus, start)
    return recipe.with_settings(asdict(model.config)), model


def labelled(recipe: Recipe, data: Sequence[str]) -> list[tuple[str, str]]:
    """The files that `--data` names, each after its style if it has one."""
    if isinstance(recipe, EditorRecipe):
        return labelled_files(data)
    if isinstance(recipe, RewriterRecipe):
        return by_style(data, recipe.model.styles.split(","))
    if isinstance(recipe, PrunerRecipe):
        return by_style(data, KINDS)
    return [("", path) for path in data]


def work(recipe: Recipe, model: Model, corpus: Path) -> tuple[Examples, Objective]:
    if isinstance(model, Compressor):
        assert isinstance(recipe, CompressorRecipe)
        return Batches(corpora.Corpus(corpus), model.vocabulary, recipe), reconstruction
    if isinstance(model, Pruner):
        assert isinstance(recipe, PrunerRecipe)
        return OutlineBatches(Store(corpus), recipe), outlining
    if isinstance(model, Editor):
        assert isinstance(recipe, EditorRecipe)
        return EditorBatches(corpus, model, recipe), editing
    if isinstance(recipe, WriterRecipe):
        return TweetBatches(corpus, model, recipe), take_turn
    assert isinstance(recipe, TransformerRecipe)
    objective = translation if recipe.objective == "denoise" else language_model
    return StyledBatches(Store(corpus), model, recipe), objective


def _open(name: str, *kinds: type) -> Any:
    """A model of one of these kinds. A Hugging Face checkpoint may stand for a Rewriter."""
    if Rewriter in kinds and not model_folder.is_ours(name):
        return Checkpoint(name)
    model = model_folder.load(name, "cpu", dtype=torch.float32)
    if not isinstance(model, kinds):
        raise InputError(f"{name}: not a {' or '.join(_NAMES[kind] for kind in kinds)}")
    return model


def _refuse(given: Materials, unused: Sequence[str]) -> None:
    for flag in unused:
        if getattr(given, flag):
            raise InputError(f"--{flag.replace('_', '-')} has no use in this run")


def _lacks_decoder(start: Model | Checkpoint) -> bool:
    return getattr(start.config, "decoder_layers", None) == 0


def _compressor(
    recipe: CompressorRecipe, given: Materials, folder: Path, start: Compressor | None
) -> Compressor:
    config, frozen, encoder = recipe.model, None, None
    if start is None and not given.sentence_model:
        needs = {"glove": None if given.vectors else "--vectors", "transformer": "--sentence-model"}
        if need := (needs | {"custom": "the Python interface"}).get(config.sentence_encoder):
            raise InputError(f"sentence_encoder={config.sentence_encoder} needs {need}")
    corpus = corpora.prepare(given.data, folder, recipe)
    if start is not None:
        start.config = config
        return start
    vocabulary = Vocabulary(corpus.commonest(recipe.vocabulary), config.slots)
    if given.vectors:
        covered, matrix = read_vectors(given.vectors, vocabulary)
        config = replace(config, width=matrix.shape[1])
        frozen = torch.from_numpy(covered), torch.from_numpy(matrix)
    if given.sentence_model:
        found = _open(given.sentence_model, Rewriter)
        if isinstance(found, Checkpoint):
            lines = ("".join(" " + corpus.keys[t] for t in corpus[i]) for i in range(len(corpus)))
            found = found.with_subwords(Subwords(BPE.learn(lines, _SENTENCE_ENCODER_TOKENS)))
        assert isinstance(found, Rewriter)
        encoder = FrozenEncoder(found)
        config = replace(config, sentence_encoder="transformer", sentence_width=found.config.width)
    return Compressor(config, vocabulary, frozen, encoder)


def _pruner(
    recipe: PrunerRecipe, assignments: Sequence[str], given: Materials, folder: Path
) -> tuple[Recipe, Pruner]:
    """It goes on from a pruner, or takes the embeddings and first blocks of a transformer."""
    start = None if given.start is None else _open(given.start, Pruner, Rewriter)
    _refuse(given, ["vectors", *["codes"] * isinstance(start, Pruner | Rewriter)])
    shaped = {f.name for f in fields(start.config if isinstance(start, Pruner) else Shape)}
    given_shape = asdict(start.config) if start else {}
    fixed = {key: value for key, value in given_shape.items() if key in shaped - {"dropout"}}
    recipe = recipe.with_settings(fixed).change(assignments)
    too_deep = start and recipe.model.encoder_layers > start.config.encoder_layers
    if recipe != recipe.with_settings(fixed) or too_deep:
        raise InputError("--set cannot change the shape of the model that --from names")

    spool = TreeSpool(given.data, folder, recipe, given.sentence_model)
    subwords = _subwords(given, start, spool.lines(), recipe.vocabulary)
    spool.encode(subwords)
    torch.manual_seed(recipe.seed)
    model = Pruner(recipe.model, subwords)
    if isinstance(start, Checkpoint):
        start = start.with_subwords(subwords)
    weights = {} if start is None else start.state_dict()
    if isinstance(start, Rewriter):  # Every case starts as its first style.
        weights["embeddings.style.weight"] = weights["embeddings.style.weight"][[0] * (UPPER + 1)]
    model.load_state_dict(weights, strict=False)
    return recipe, model


def _subwords(given: Materials, start: object, lines: Iterable[str], size: int) -> Subwords:
    if isinstance(start, Pruner | Rewriter):
        return start.subwords
    return Subwords(BPE.load(given.codes) if given.codes else BPE.learn(lines, size))


def _transformer(
    recipe: RewriterRecipe, given: Materials, folder: Path, start: Rewriter | Checkpoint | None
) -> Rewriter:
    if isinstance(recipe, TransformerRecipe):
        inherited = 0 if start is None else start.config.decoder_layers
        if recipe.model.decoder_layers > inherited and recipe.objective != "denoise":
            raise InputError(f"objective={recipe.objective} would leave the new decoder untrained")
        spool = Spool(given.data, folder, recipe, paired=recipe.objective == "tlm")
    else:
        assert isinstance(recipe, WriterRecipe)
        spool = TweetSpool(given.data, folder, recipe)
    subwords = _subwords(given, start, spool.lines(), recipe.vocabulary)
    store = spool.encode(subwords)
    if isinstance(start, Checkpoint):
        start = start.with_subwords(subwords)
    model = Rewriter(recipe.model, subwords) if start is None else grown(start, recipe.model)
    if not model.output_bias.any():
        # Starting from the tokens' frequencies saves the many steps that learning them takes.
        shares = torch.from_numpy(store.counts(len(subwords)) + 1.0)
        shares[END] = len(store)
        model.output_bias.data.copy_((shares / shares.sum()).log())
    return model
