"""A model on disk: `config.json`, `vocabulary.txt` and `weights.safetensors`. No pickle.

docs/models.md describes the format. Folders written by a release must open in every later one.
"""

import dataclasses
import json
from functools import cache
from pathlib import Path
from typing import Any

import safetensors
import safetensors.torch
import torch
from torch import Tensor

from copydesk.kernels.dispatch import choose_backend, choose_device, choose_precision
from copydesk.models.compressor import Compressor, CompressorConfig, SentenceEncoder
from copydesk.text.errors import InputError
from copydesk.text.files import write_atomically
from copydesk.text.vocabulary import Vocabulary

FORMAT = 1
SHIPPED = Path(__file__).parent / "shipped"
CONFIG, VOCABULARY, WEIGHTS = "config.json", "vocabulary.txt", "weights.safetensors"
_SCALE = ".scale"


def save(model: Compressor, folder: Path, int8: bool = False) -> None:
    """Each file is replaced atomically. With `int8`, a matrix has one byte a number."""
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {}
    for name, tensor in model.state_dict().items():
        tensor = tensor.cpu().float() if tensor.is_floating_point() else tensor.cpu()
        if int8 and tensor.dim() == 2 and tensor.numel():
            scale = tensor.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name + _SCALE], tensor = scale, (tensor / scale).round().to(torch.int8)
        tensors[name] = tensor.contiguous()
    config = {"format": FORMAT, "kind": "compressor", **dataclasses.asdict(model.config)}
    weights = safetensors.torch.save(tensors, {"vocabulary": model.vocabulary.fingerprint()})
    write_atomically(folder / VOCABULARY, model.vocabulary.text().encode())
    write_atomically(folder / WEIGHTS, weights)
    write_atomically(folder / CONFIG, (json.dumps(config, indent=2) + "\n").encode())


def load(
    name: str | Path,
    device: str = "auto",
    backend: str = "auto",
    dtype: torch.dtype | None = None,
    sentence_encoder: SentenceEncoder | None = None,
) -> Compressor:
    """A shipped model by name, or a folder. `dtype` defaults to the device's fastest."""
    where = choose_device(device)
    backend = choose_backend(backend, where)
    folder = find(name)
    # Building draws initial weights, which must not disturb the caller's random numbers.
    with torch.inference_mode(False), torch.random.fork_rng(devices=[]):
        try:
            model = _read(folder, sentence_encoder)
        except (OSError, UnicodeError) as error:
            raise InputError(f"{folder}: not a whole model folder: {error}") from error
        model.backend = backend
        return model.to(where, dtype or choose_precision(where, backend)).eval()


@cache
def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{CONFIG}"))


def find(name: str | Path) -> Path:
    shipped = shipped_names()
    if name in shipped:
        return SHIPPED / name
    if not Path(name).is_dir():
        raise InputError(f"{name}: neither a folder nor a shipped model ({', '.join(shipped)})")
    return Path(name)


def read_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """A safetensors file's tensors and metadata."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, file.metadata() or {}
    except safetensors.SafetensorError as error:
        raise InputError(f"{path}: cut off or damaged ({error})") from error


def read_versioned(path: Path) -> dict[str, Any]:
    """The fields of a JSON file of ours, once its format is known to be readable."""
    try:
        fields = json.loads(path.read_bytes())
        version = fields.pop("format")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"{path}: damaged, or not written by copydesk") from error
    if version != FORMAT:
        raise InputError(f"{path}: format {version} needs a newer copydesk; this reads {FORMAT}")
    return fields


def _read(folder: Path, sentence_encoder: SentenceEncoder | None) -> Compressor:
    fields = read_versioned(folder / CONFIG)
    if (kind := fields.pop("kind", None)) != "compressor":
        raise InputError(f"{folder / CONFIG}: unknown kind of model {kind!r}")
    if fields.get("sentence_encoder") == "custom" and sentence_encoder is None:
        raise InputError(f"{folder}: pass the model's own sentence encoder to copydesk.load")
    tensors, metadata = read_tensors(folder / WEIGHTS)
    words = (folder / VOCABULARY).read_text(encoding="utf-8").split()
    if metadata.get("vocabulary") != Vocabulary(words).fingerprint():
        raise InputError(f"{folder}: {VOCABULARY} is not the vocabulary that {WEIGHTS} belongs to")
    try:
        for name in [name for name in tensors if name.endswith(_SCALE)]:
            matrix = name.removesuffix(_SCALE)
            tensors[matrix] = tensors[matrix] * tensors.pop(name)
        config = CompressorConfig(**fields)
        vectors = tensors["embedding.is_frozen"], tensors["embedding.frozen"]
        model = Compressor(config, Vocabulary(words, config.slots), vectors, sentence_encoder)
        model.load_state_dict(tensors)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[-1].strip()
        raise InputError(f"{folder}: {CONFIG} and {WEIGHTS} do not match: {cause}") from error
    return model
