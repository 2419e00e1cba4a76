"""A fitted network as a Zarr group. Nothing in it is pickled, so opening one runs no code.

The attributes give the format, and a checksum of two arrays. `layout` is JSON: each part of the
network is an object with its `type` and its fields, and an array is the next stretch of `numbers`.
"""

import json
from hashlib import blake2b
from inspect import signature
from math import prod
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import zarr

from copulanet import __version__
from copulanet.arrays import Floats
from copulanet.copulas.elliptical import GaussianCopula, StudentCopula
from copulanet.copulas.empirical import BernsteinCopula
from copulanet.errors import InputError, blaming
from copulanet.model.columns import Column, Twin
from copulanet.model.laws import Bernstein, Elliptical, Independent, Warped
from copulanet.model.marginals import Levels, Scale
from copulanet.model.network import Network, Variable
from copulanet.model.neural import Neural
from copulanet.storage.segments import CODECS, publishing, withdraw

FORMAT, VERSION = "copulanet model", 1  # A new name or meaning for any field needs a new version.

_PARTS = Network, Variable, Column, Twin, Levels, Scale
_LAWS = Independent, Elliptical, Bernstein, Warped, Neural
_COPULAS = GaussianCopula, StudentCopula, BernsteinCopula
_TYPES = {each.__name__: each for each in (*_PARTS, *_LAWS, *_COPULAS)}
_CHUNK = 2**22


def save_network(network: Network, path: Path) -> None:
    """Write a model whole, in place of an earlier one."""
    check_destination(path := path.resolve())
    arrays: list[Floats] = []
    layout = np.frombuffer(json.dumps(_describe(network, arrays)).encode(), np.uint8)
    numbers = np.concatenate([each.ravel() for each in arrays], dtype="<f8")
    about = {"format": FORMAT, "version": VERSION, "written_by": __version__}
    path.parent.mkdir(parents=True, exist_ok=True)
    new = path.with_name(f".{uuid4().hex}.new")
    with publishing(new) as draft:
        group = zarr.create_group(
            draft, attributes=about | {"checksum": _checksum(layout, numbers)}
        )
        for name, data in ("layout", layout), ("numbers", numbers):
            chunks = (min(len(data), _CHUNK),)
            group.create_array(name, data=data, chunks=chunks, compressors=CODECS)
    withdraw(path)  # Two folders cannot be swapped in one step, but each is whole at all times.
    new.rename(path)


def check_destination(path: Path) -> None:
    """Refuse to replace anything but a model or an empty folder."""
    if path.resolve() == Path.cwd():
        raise InputError("A model is a folder of its own. Give it a name, as in -o model.")
    parts = {each.name for each in path.iterdir()} - {".DS_Store"} if path.is_dir() else set()
    is_model = _attributes(path).get("format") == FORMAT or (path / "layout" / "c").exists()
    if path.is_file() or (parts and not (is_model and parts <= {"zarr.json", "layout", "numbers"})):
        raise InputError(f"{path} holds something other than a model. Choose another name.")


def load_network(path: Path) -> Network:
    if not path.exists():
        raise InputError(f"There is no model at {path}. Make one with copulanet fit.")
    about = _attributes(path)
    if about.get("format") != FORMAT and not (path / "layout").exists():
        raise InputError(f"{path} is not a copulanet model. Make one with copulanet fit.")
    if isinstance(version := about.get("version"), int) and version > VERSION:
        raise InputError(
            f"The model {path} has format {version}, and copulanet {__version__} reads up to "
            f"{VERSION}. Upgrade to copulanet {about.get('written_by')} or later."
        )
    with blaming(f"The model {path} is damaged. Copy it again, or fit it again.", Exception):
        layout, numbers = (
            np.asarray(zarr.open_array(path / name, mode="r")[:]) for name in ("layout", "numbers")
        )
        if about["checksum"] != _checksum(layout, numbers):  # A lost chunk reads as zeros.
            raise ValueError("It does not match its checksum.")
        return _rebuild(json.loads(layout.tobytes()), [numbers])


def _attributes(path: Path) -> dict[str, Any]:
    try:
        return dict(zarr.open_group(path, mode="r", zarr_format=3).attrs)
    except PermissionError:
        raise
    except Exception:
        return {}


def _describe(part: Any, arrays: list[Floats]) -> Any:
    if isinstance(part, np.ndarray):
        arrays.append(part)
        return {"type": "array", "dtype": part.dtype.name, "shape": part.shape}
    if isinstance(part, tuple):
        return [_describe(each, arrays) for each in part]
    if (kind := type(part)) in _TYPES.values():
        described = {
            name: _describe(getattr(part, name), arrays) for name in signature(kind).parameters
        }
        return {"type": kind.__name__, **described}
    part = part.item() if isinstance(part, np.generic) else part
    if not isinstance(part, str | int | float | None):
        raise InputError(f"A model with the column name {part!r} cannot be saved. Make it text.")
    return part


def _rebuild(part: Any, unread: list[Floats]) -> Any:
    """The inverse of `_describe`. Arrays take their numbers from the start of `unread[0]`."""
    if isinstance(part, list):
        return tuple(_rebuild(each, unread) for each in part)
    if not isinstance(part, dict):
        return part
    if (kind := part.pop("type")) == "array":
        numbers, unread[0] = np.split(unread[0], [prod(part["shape"])])
        return numbers.reshape(part["shape"]).astype(part["dtype"])
    return _TYPES[kind](**{name: _rebuild(each, unread) for name, each in part.items()})


def _checksum(layout: np.ndarray, numbers: Floats) -> str:
    return blake2b(layout.tobytes() + numbers.tobytes(), digest_size=16).hexdigest()
