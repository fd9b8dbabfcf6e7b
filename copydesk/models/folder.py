"""A model on disk: `config.json`, its vocabulary or BPE as text, and `weights.safetensors`.

docs/models.md describes the format. Folders written by a release must open in every later one.
"""

import dataclasses
import json
import warnings
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from copydesk import settings
from copydesk.bpe import BPE
from copydesk.dae.model import Compressor, CompressorConfig, SentenceEncoder
from copydesk.data.tensor_files import CHECKSUM, read_tensors, sha256, write_tensors
from copydesk.editor.model import Editor, EditorConfig
from copydesk.errors import InputError
from copydesk.kernels.dispatch import (
    choose_backend,
    choose_device,
    choose_precision,
    with_fastest_products,
)
from copydesk.models.quantising import quantised, restored
from copydesk.nn.subwords import Subwords
from copydesk.pruner.model import Pruner, PrunerConfig
from copydesk.rewriter.additions.sentence_encoder import FrozenEncoder
from copydesk.rewriter.model import Rewriter, RewriterConfig
from copydesk.text.files import write_atomically
from copydesk.text.vocabulary import Vocabulary

Model = Compressor | Pruner | Rewriter

FORMAT = 2
SHIPPED = Path(__file__).parent / "shipped"
CONFIG, VOCABULARY, WEIGHTS = "config.json", "vocabulary.txt", "weights.safetensors"
CODES, SENTENCE_ENCODER = "bpe.codes", "sentence_encoder"
_PART = "weights-{}.safetensors"
_CONFIGS = {
    "compressor": CompressorConfig,
    "pruner": PrunerConfig,
    "editor": EditorConfig,
    "rewriter": RewriterConfig,
}


def save(model: Model, folder: Path, int8: bool = False, parts: int = 1, step: float = 0) -> None:
    """Each file is replaced atomically. With `int8`, a matrix has one byte a number.

    For shipping, a `step` makes it smaller still (see `quantising`), and `parts` split the weights.
    """
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {
        name: (x.float() if x.is_floating_point() else x).cpu().contiguous()
        for name, x in model.state_dict().items()
    }
    tensors = quantised(tensors, step) if int8 else tensors
    if isinstance(model, Compressor) and isinstance(model.sentence_encoder, FrozenEncoder):
        save(model.sentence_encoder.model, folder / SENTENCE_ENCODER)
    kind, name, text = _tokenizer(model)
    fields = {"kind": kind, **dataclasses.asdict(model.config)}
    by_size = sorted(tensors, key=lambda key: -tensors[key].nbytes)
    first, *others = ({key: tensors[key] for key in by_size[n::parts]} for n in range(parts))
    checksums = {"vocabulary": sha256(text), "settings": _settings_checksum(fields)}
    for n, part in enumerate(others, 2):
        checksums[_PART.format(n)] = write_tensors(folder / _PART.format(n), part, {})
    write_atomically(folder / name, text)
    write_tensors(folder / WEIGHTS, first, checksums)
    config = json.dumps({"format": FORMAT, **fields}, indent=2)
    write_atomically(folder / CONFIG, (config + "\n").encode())


def load(
    name: str | Path,
    device: str = "auto",
    backend: str = "auto",
    dtype: torch.dtype | None = None,
    sentence_encoder: SentenceEncoder | None = None,
) -> Model:
    """A shipped model by name, or a folder. With no `dtype`, arithmetic is the device's fastest."""
    where = choose_device(device)
    backend = choose_backend(backend, where)
    if dtype is None:
        backend = with_fastest_products(backend, where, training=False)
    folder = find(name)
    with torch.inference_mode(False), _Unfilled():
        try:
            model = _read(folder, sentence_encoder)
        except (OSError, UnicodeError) as error:
            raise InputError(f"{folder}: not a whole model folder: {error}") from error
        model.backend = backend
        return model.to(where, dtype or choose_precision(where, backend)).eval()


class _Unfilled(TorchFunctionMode):
    """Skips drawing initial weights, which takes time and would use the caller's random numbers."""

    def __torch_function__(self, call: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if getattr(call, "__name__", "") in ("normal_", "uniform_", "kaiming_uniform_"):
            return args[0] if args else kwargs["tensor"]
        return call(*args, **(kwargs or {}))


@cache
def shipped_names() -> list[str]:
    """The names of the models inside the package."""
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{CONFIG}"))


def find(name: str | Path) -> Path:
    """The folder that a shipped model's name, or a path, stands for."""
    shipped = shipped_names()
    if name in shipped:  # A Path never is, so a folder may have the name of a shipped model.
        if Path(name, CONFIG).is_file() and not Path(name).samefile(SHIPPED / name):
            message = f"using the shipped model {name}; for the folder here, write ./{name}"
            warnings.warn(message, stacklevel=2)
        return SHIPPED / name
    if not Path(name).is_dir():
        raise InputError(f"{name}: neither a folder nor a shipped model ({', '.join(shipped)})")
    return Path(name)


def is_ours(name: str | Path) -> bool:
    """Whether a name or folder stands for a model of ours, and not for a pretrained checkpoint."""
    return name in shipped_names() or Path(name, WEIGHTS).exists()


def read_versioned(path: Path) -> dict[str, Any]:
    """The fields of a JSON file of ours, once its format is known to be readable."""
    return _read_json(path)[1]


def _read_json(path: Path) -> tuple[int, dict[str, Any]]:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not written by copydesk") from error
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: damaged, or not written by copydesk")
    if version > FORMAT:
        raise InputError(f"{path}: format {version} needs a newer copydesk; this reads {FORMAT}")
    return version, fields


def _tokenizer(model: Model) -> tuple[str, str, bytes]:
    """The model's kind, and the name and content of the file that turns text into its ids."""
    if isinstance(model, Compressor):
        return "compressor", VOCABULARY, model.vocabulary.text().encode()
    kind = next(kind for kind, config in _CONFIGS.items() if type(model.config) is config)
    return kind, CODES, model.subwords.bpe.codes().encode()


def _check(fields: dict[str, Any], kind: Any, tensors: dict[str, Tensor], path: Path) -> None:
    """Refuse settings before anything is built: a wrong size could take all the memory."""
    longest = max((size for tensor in tensors.values() for size in tensor.shape), default=0)
    for name in (field.name for field in dataclasses.fields(kind) if field.name in fields):
        value = fields[name]
        most = len(tensors) if name.endswith("layers") else max(longest, 1 << 16)
        sets_a_size = type(value) is int and name not in ("output_words", "short_list", "beam")
        try:
            settings.check(kind, name, value)
            if sets_a_size and value > most:
                raise ValueError(f"at most {most}")
        except ValueError as error:
            cause = f"{name} must be {error}, not {value!r:.40}"
            raise InputError(f"{path} and its weights do not match: {cause}") from error


def _settings_checksum(fields: dict[str, Any]) -> str:
    """Of their values, not their layout. `beam` is a preference, which a user may edit."""
    fixed = {name: value for name, value in fields.items() if name != "beam"}
    return sha256(json.dumps(fixed, sort_keys=True).encode())


def _read_checked(folder: Path) -> tuple[dict[str, Any], dict[str, Tensor], dict[str, str]]:
    """The settings and the tensors, both checked, and the checksums of the folder's files."""
    version, fields = _read_json(folder / CONFIG)
    if fields.get("kind") not in list(_CONFIGS):
        raise InputError(f"{folder / CONFIG}: unknown kind of model {fields.get('kind')!r}")
    # Weights of format 1 lack some checksums, which the config may then give.
    given = fields.pop("checksums", {})
    if not (isinstance(given, dict) and all(isinstance(x, str) for x in given.values())):
        raise InputError(f"{folder / CONFIG}: damaged, or not written by copydesk")
    tensors, metadata = read_tensors(folder / WEIGHTS, given.get(CHECKSUM))
    checksums = metadata | given
    if version > 1 and not {CHECKSUM, "settings"} <= checksums.keys():
        raise InputError(f"{folder}: {WEIGHTS} has no checksum: it is damaged, or was rewritten")
    if version > 1 and checksums["settings"] != _settings_checksum(fields):
        raise InputError(
            f"{folder}: {CONFIG} and {WEIGHTS} do not match; of the settings, only beam may change"
        )
    for part in takewhile(checksums.__contains__, map(_PART.format, count(2))):
        tensors |= read_tensors(folder / part, checksums[part])[0]
    return fields, tensors, checksums


def _read(folder: Path, sentence_encoder: SentenceEncoder | None) -> Model:
    fields, tensors, checksums = _read_checked(folder)
    kind = fields.pop("kind")
    _check(fields, _CONFIGS[kind], tensors, folder / CONFIG)
    if fields.get("sentence_encoder") == "custom" and sentence_encoder is None:
        raise InputError(f"{folder}: pass the model's own sentence encoder to copydesk.load")
    if fields.get("sentence_encoder") == "transformer":
        inner = _read(folder / SENTENCE_ENCODER, None)
        sentence_encoder = FrozenEncoder(inner) if isinstance(inner, Rewriter) else None
    subwords = Subwords(BPE.load(folder / CODES)) if kind != "compressor" else None
    words = [] if subwords else (folder / VOCABULARY).read_text(encoding="utf-8").split()

    model: Model
    try:
        tensors = restored(tensors)
        if subwords and kind == "pruner":
            model = Pruner(PrunerConfig(**fields), subwords)
        elif subwords and kind == "editor":
            model = Editor(EditorConfig(**fields), subwords)
        elif subwords:
            model = Rewriter(RewriterConfig(**fields), subwords)
        else:
            config = CompressorConfig(**fields)
            vectors = tensors["embedding.is_frozen"], tensors["embedding.frozen"]
            model = Compressor(config, Vocabulary(words, config.slots), vectors, sentence_encoder)
        _, name, text = _tokenizer(model)
        if belongs := checksums.get("vocabulary") == sha256(text):
            model.load_state_dict(tensors)
    except (KeyError, TypeError, ValueError, RuntimeError, ZeroDivisionError) as error:
        cause = str(error).strip().splitlines()[-1].strip()
        raise InputError(f"{folder}: {CONFIG} and {WEIGHTS} do not match: {cause}") from error
    if not belongs:
        raise InputError(f"{folder}: {name} is not the vocabulary that {WEIGHTS} belongs to")
    return model
