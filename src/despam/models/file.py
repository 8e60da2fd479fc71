"""The model file: safetensors, so that loading it runs no code. docs/models.md has the format."""

import json
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from despam.errors import ModelError
from despam.files import replacing
from despam.models.base import Model, State
from despam.models.registry import model_class
from despam.verdict import Thresholds

FORMAT_VERSION = 1
_KEY = "despam"  # One key, because safetensors writes several in an order that varies.
_CHECKSUM = "checksum"


def save_model(model: Model, path: str | PathLike[str]) -> None:
    """Write the file whole, or leave an earlier one as it was."""
    state = model.state()
    description = json.dumps(
        {
            "format_version": FORMAT_VERSION,
            "model": model.name,
            "thresholds": model.thresholds,
            "history": model.history,
            "values": state.values,
        }
    )
    tensors = {name: np.asarray(tensor, order="C") for name, tensor in state.tensors.items()}
    tensors[_CHECKSUM] = _checksum(description, tensors)
    with replacing(Path(path)) as draft:
        draft.write_bytes(save(tensors, {_KEY: description}))


def load_model(path: str | PathLike[str]) -> Model:
    try:
        description, tensors = _read(Path(path))
        model = model_class(description["model"]).from_state(State(tensors, description["values"]))
        model.thresholds = Thresholds(*description["thresholds"])
        model.history = description["history"]
    except OSError as error:
        raise ModelError(f"cannot read the model file {path}: {error.strerror or error}") from error
    except ModelError as error:
        raise ModelError(f"cannot use the model file {path}: {error}") from error
    except (SafetensorError, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            f"{path} is damaged or is not a despam model; copy it again, or run: despam train"
        ) from error
    return model


def _read(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    path.open("rb").close()  # Python says why a file cannot be opened; safetensors does not.
    with safe_open(path, framework="numpy") as file:
        text = file.metadata()[_KEY]
        tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    if not np.array_equal(tensors.pop(_CHECKSUM), _checksum(text, tensors)):
        raise ValueError("wrong checksum")
    description = json.loads(text)
    if description["format_version"] > FORMAT_VERSION:
        raise ModelError(
            f"it has format {description['format_version']}, and this despam reads up to "
            f"{FORMAT_VERSION}; upgrade despam"
        )
    return description, tensors


def _checksum(description: str, tensors: dict[str, NDArray[Any]]) -> NDArray[np.uint32]:
    checksum = zlib.crc32(description.encode())
    for name, tensor in sorted(tensors.items()):
        checksum = zlib.crc32(f"{name} {tensor.dtype} {list(tensor.shape)}".encode(), checksum)
        checksum = zlib.crc32(tensor.data, checksum)
    return np.array([checksum], np.uint32)
