"""safetensors files that carry their own checksum.

It is the SHA-256 of the whole file as it would be with zeros in the checksum's place. Being inside
the file, it is replaced in the same atomic step: neither a crash nor a reader during training can
meet new weights beside an old checksum.
"""

import hashlib
import json
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from copydesk.errors import InputError
from copydesk.text.files import write_atomically

CHECKSUM = "copydesk.sha256"
_ZEROS = "0" * 64


def sha256(*parts: bytes | memoryview) -> str:
    """The checksum of the parts together, in hexadecimal."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()


def write_tensors(path: Path, tensors: dict[str, Tensor], metadata: dict[str, str]) -> str:
    """Write the file atomically, and return its checksum."""
    header, body = _parts(safetensors.torch.save(tensors, metadata | {CHECKSUM: _ZEROS}))
    # The library writes metadata in any order, and the same model should be the same bytes.
    fields = json.loads(header[8:])
    ordered = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    header = (header[:8] + ordered.encode()).ljust(len(header))
    checksum = sha256(header, body)
    write_atomically(path, header.replace(_ZEROS.encode(), checksum.encode(), 1) + body)
    return checksum


def read_tensors(
    path: Path, checksum: str | None = None
) -> tuple[dict[str, Tensor], dict[str, str]]:
    """A file's tensors and metadata, checked against the given checksum or else its own, if any."""
    data = path.read_bytes()
    try:
        tensors = safetensors.torch.load(data)
    except safetensors.SafetensorError as error:
        raise InputError(f"{path}: cut off or damaged ({error})") from error
    header, body = _parts(data)
    metadata = json.loads(header[8:]).get("__metadata__") or {}
    checksum = checksum or metadata.get(CHECKSUM)
    if checksum and checksum != sha256(header.replace(checksum.encode(), _ZEROS.encode()), body):
        raise InputError(f"{path} is damaged, or is another model's: its checksum differs")
    return tensors, metadata


def _parts(data: bytes) -> tuple[bytes, memoryview]:
    """The header, which is 8 bytes of length and then JSON; and the tensors' bytes."""
    end = 8 + int.from_bytes(data[:8], "little")
    return data[:end], memoryview(data)[end:]
