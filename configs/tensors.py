"""Arrays and JSON facts as one safetensors file, with a checksum that reveals damage."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors.numpy

# safetensors writes several metadata entries in no fixed order, so there is only one.
_ENTRY = "dcda"
_BLANK = b"0" * 64
_CHECKSUM_START = b'{\\"sha256\\": \\"'


def plain(value: Any) -> Any:
    """For `json.dumps(default=...)`: NumPy's scalars and arrays as Python's."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def encode(tensors: Mapping[str, np.ndarray], facts: Mapping[str, Any]) -> bytes:
    """The same arrays and facts always give the same bytes."""
    entry = {"sha256": _BLANK.decode(), "order": list(tensors), "facts": facts}
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    blank = safetensors.numpy.save(arrays, {_ENTRY: json.dumps(entry, default=plain)})
    return _with_checksum(blank, hashlib.sha256(blank).hexdigest().encode())


def decode(content: bytes) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Raises ValueError if any byte differs from what `encode` wrote."""
    checksum = hashlib.sha256(_with_checksum(content, _BLANK)).hexdigest().encode()
    if _with_checksum(content, checksum) != content:
        raise ValueError("its checksum does not match")
    header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    entry = json.loads(header["__metadata__"][_ENTRY])
    arrays = safetensors.numpy.load(content)
    return {name: arrays[name] for name in entry["order"]}, entry["facts"]


def _with_checksum(content: bytes, checksum: bytes) -> bytes:
    head, found, tail = content.partition(_CHECKSUM_START)
    if not found:
        raise ValueError("it has no checksum")
    return b"".join((head, found, checksum, tail[len(checksum) :]))
