"""What differs between the kinds of run: the corpus, the first weights, batches, objective."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import torch

from copydesk.bpe import BPE
from copydesk.dae import corpus as corpora
from copydesk.dae.additions.examples import ExtendedCompressorExamples
from copydesk.dae.loss import reconstruction
from copydesk.dae.model import Compressor
from copydesk.dae.recipes import CompressorRecipe
from copydesk.data.examples import Examples
from copydesk.data.recipe import Recipe
from copydesk.data.spool import Spool
from copydesk.data.store import Store, by_style
from copydesk.editor.model import Editor
from copydesk.editor.training.examples import EditorExamples
from copydesk.editor.training.objective import editing
from copydesk.editor.training.recipes import EditorRecipe
from copydesk.errors import InputError
from copydesk.models import folder as model_folder
from copydesk.models.folder import Model
from copydesk.nn.subwords import END, Subwords
from copydesk.nn.transformer import Shape
from copydesk.pruner.corpus import KINDS, TreeSpool
from copydesk.pruner.examples import PrunerExamples, outlining
from copydesk.pruner.model import UPPER, Pruner
from copydesk.pruner.recipes import PrunerRecipe
from copydesk.rewriter.additions.examples import ExtendedWriterExamples
from copydesk.rewriter.additions.sentence_encoder import FrozenEncoder
from copydesk.rewriter.corpus import TweetSpool
from copydesk.rewriter.loss import language_model, translation
from copydesk.rewriter.model import Rewriter, grown
from copydesk.rewriter.objectives import take_turn
from copydesk.rewriter.pretrained import Checkpoint
from copydesk.rewriter.pretraining.corpus import LineSpool
from copydesk.rewriter.pretraining.examples import PretrainingExamples
from copydesk.rewriter.recipes import PretrainingRecipe, RewriterRecipe, WriterRecipe
from copydesk.text.files import STDIN
from copydesk.text.vocabulary import Vocabulary, read_vectors
from copydesk.train.distributed import Objective
from copydesk.train.editor_start import begin_editor, labelled_files

# What a run may change in the model that it starts from. The rest fixes the shape of its weights.
_FREE_IN_COMPRESSOR = "beam new_words keep_order".split()
_FREE_IN_TRANSFORMER = """dropout decoder_layers styles copy follow short_list countdown
    discriminator""".split()
_NAMES = {Compressor: "compressor like dae", Pruner: "pruner", Rewriter: "transformer"}
_SENTENCE_ENCODER_TOKENS = 16_000

R = TypeVar("R", bound=Recipe)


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
    if isinstance(recipe, CompressorRecipe):
        return _compressor(recipe, assignments, given, corpus)
    if isinstance(recipe, PrunerRecipe):
        return _pruner(recipe, assignments, given, corpus)
    if isinstance(recipe, EditorRecipe):
        _refuse(given, ["codes", "vectors", "sentence_model"])
        return begin_editor(recipe, assignments, given.data, given.start, corpus)
    assert isinstance(recipe, RewriterRecipe)
    return _transformer(recipe, assignments, given, corpus)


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
    """The batches and the objective with which this model is trained."""
    if isinstance(model, Compressor):
        assert isinstance(recipe, CompressorRecipe)
        text = corpora.Corpus(corpus)
        return ExtendedCompressorExamples(text, model.vocabulary, recipe), reconstruction
    if isinstance(model, Pruner):
        assert isinstance(recipe, PrunerRecipe)
        return PrunerExamples(Store(corpus), recipe), outlining
    if isinstance(model, Editor):
        assert isinstance(recipe, EditorRecipe)
        return EditorExamples(corpus, model, recipe), editing
    if isinstance(recipe, WriterRecipe):
        return ExtendedWriterExamples(corpus, model, recipe), take_turn
    assert isinstance(recipe, PretrainingRecipe)
    objective = translation if recipe.objective == "denoise" else language_model
    return PretrainingExamples(Store(corpus), model, recipe), objective


def _open(name: str | None, *kinds: type) -> Any:
    """The named model, if any, of one of these kinds. A Hugging Face encoder is a Rewriter."""
    if name is None:
        return None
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


def _inheriting(recipe: R, assignments: Sequence[str], start: Any, free: Sequence[str]) -> R:
    """The recipe with the starting model's settings, of which `--set` may change the `free`."""
    if start is None:
        return recipe.change(assignments)
    inherited = asdict(start.config)
    if inherited.get("decoder_layers") == 0:
        # An encoder alone says nothing about the decoder or about what it will be trained for.
        own = free if isinstance(recipe, WriterRecipe) else ["decoder_layers"]
        inherited = {key: value for key, value in inherited.items() if key not in own}
    fixed = {key: value for key, value in inherited.items() if key not in free}
    return recipe.with_settings(inherited).change(assignments, fixed)


def _compressor(
    recipe: CompressorRecipe, assignments: Sequence[str], given: Materials, folder: Path
) -> tuple[Recipe, Compressor]:
    start = _open(given.start, Compressor)
    _refuse(given, ["codes", "vectors", "sentence_model"] if start else ["codes"])
    recipe = _inheriting(recipe, assignments, start, _FREE_IN_COMPRESSOR)
    torch.manual_seed(recipe.seed)
    config, frozen, encoder = recipe.model, None, None
    if start is None and not given.sentence_model:
        needs = {"glove": None if given.vectors else "--vectors", "transformer": "--sentence-model"}
        if need := (needs | {"custom": "the Python interface"}).get(config.sentence_encoder):
            raise InputError(f"sentence_encoder={config.sentence_encoder} needs {need}")
    corpus = corpora.prepare(given.data, folder, recipe)
    if start is not None:
        start.config = config
        return recipe, start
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
    return replace(recipe, model=config), Compressor(config, vocabulary, frozen, encoder)


def _pruner(
    recipe: PrunerRecipe, assignments: Sequence[str], given: Materials, folder: Path
) -> tuple[Recipe, Pruner]:
    """It goes on from a pruner, or takes the embeddings and first blocks of a transformer."""
    start = _open(given.start, Pruner, Rewriter)
    _refuse(given, ["vectors", "codes"] if isinstance(start, Pruner | Rewriter) else ["vectors"])
    shaped = {f.name for f in fields(start.config if isinstance(start, Pruner) else Shape)}
    given_shape = asdict(start.config) if start else {}
    fixed = {key: value for key, value in given_shape.items() if key in shaped - {"dropout"}}
    recipe = recipe.change(assignments, fixed)
    if start and recipe.model.encoder_layers > start.config.encoder_layers:
        raise InputError("--set cannot change the shape of the model that --from names")

    spool = TreeSpool(given.data, folder, recipe, given.sentence_model)
    subwords = _subwords(given, start, spool, recipe.vocabulary)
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


def _subwords(given: Materials, start: object, spool: Spool, size: int) -> Subwords:
    if isinstance(start, Pruner | Rewriter):
        return start.subwords
    return Subwords(BPE.load(given.codes) if given.codes else BPE.learn(spool.bpe_lines(), size))


def _transformer(
    recipe: RewriterRecipe, assignments: Sequence[str], given: Materials, folder: Path
) -> tuple[Recipe, Rewriter]:
    start = _open(given.start, Rewriter)
    if isinstance(start, Editor):
        raise InputError(f"{given.start} learned from examples: go on with `copydesk train tune`")
    _refuse(given, ["vectors", "sentence_model"])
    if isinstance(start, Rewriter):  # It has its own BPE.
        _refuse(given, ["codes"])
    recipe = _inheriting(recipe, assignments, start, _FREE_IN_TRANSFORMER)
    torch.manual_seed(recipe.seed)
    if isinstance(recipe, PretrainingRecipe):
        inherited = 0 if start is None else start.config.decoder_layers
        if recipe.model.decoder_layers > inherited and recipe.objective != "denoise":
            raise InputError(f"objective={recipe.objective} would leave the new decoder untrained")
        spool = LineSpool(given.data, folder, recipe, paired=recipe.objective == "tlm")
    else:
        assert isinstance(recipe, WriterRecipe)
        spool = TweetSpool(given.data, folder, recipe)
    subwords = _subwords(given, start, spool, recipe.vocabulary)
    store = spool.encode(subwords)
    if isinstance(start, Checkpoint):
        start = start.with_subwords(subwords)
    model = Rewriter(recipe.model, subwords) if start is None else grown(start, recipe.model)
    if not model.output_bias.any():
        # Starting from the tokens' frequencies saves the many steps that learning them takes.
        shares = torch.from_numpy(store.counts(len(subwords)) + 1.0)
        shares[END] = len(store)
        model.output_bias.data.copy_((shares / shares.sum()).log())
    return recipe, model
