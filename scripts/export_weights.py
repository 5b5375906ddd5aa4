#!/usr/bin/env python3
"""Turn a PyTorch state dict or a safetensors file into the NPY folder that --data takes.

Each float tensor becomes f32, and keeps PyTorch's name and axis order: conv1.weight.npy is
[64,3,7,7]. Only a state dict needs PyTorch.
"""

import argparse
import pickle
import re
import sys
import tempfile
from pathlib import Path

import numpy as np
import safetensors
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]

FLOAT_TYPES = {"F64": "<f8", "F32": "<f4", "F16": "<f2"}
# Where training scripts put the weights, beside the optimiser's state.
CHECKPOINT_KEYS = ("state_dict", "model_state_dict", "model")
# What DataParallel and torch.compile put before every name.
WRAPPERS = re.compile(r"^(module\.|_orig_mod\.)+")


def read_safetensors(path: Path) -> Weights:
    weights = {}
    for name, tensor in safetensors.deserialize(path.read_bytes()):  # type: ignore[no-untyped-call]
        kind, data = tensor["dtype"], tensor["data"]
        if kind == "BF16":  # the upper half of an f32
            kind, data = "F32", np.frombuffer(data, "<u2").astype("<u4") << 16
        if kind in FLOAT_TYPES:
            values = np.frombuffer(data, FLOAT_TYPES[kind])
            weights[name] = values.astype(np.float32).reshape(tensor["shape"])
        elif not name.endswith("num_batches_tracked"):
            print(f"Left out {name}, which is {kind}", file=sys.stderr)
    return weights


def read_state_dict(path: Path) -> Weights:
    import torch

    try:
        state = torch.load(path, map_location="cpu", weights_only=True)  # which runs no code
    except pickle.UnpicklingError:
        raise ValueError("it is not plain tensors; save a model's state_dict()") from None
    state = next((state[key] for key in CHECKPOINT_KEYS if isinstance(state.get(key), dict)), state)
    weights = {}
    for name, tensor in state.items():
        if torch.is_tensor(tensor) and tensor.is_floating_point():
            weights[name] = tensor.detach().float().numpy()
        elif not name.endswith("num_batches_tracked"):
            print(f"Left out {name}, which is no tensor of floats", file=sys.stderr)
    return weights


def read(path: Path) -> Weights:
    with path.open("rb") as file:
        is_safetensors = file.read(9)[8:] == b"{"  # its header's length, and then JSON
    found = read_safetensors(path) if is_safetensors else read_state_dict(path)
    weights = {WRAPPERS.sub("", name): tensor for name, tensor in found.items()}
    if not weights:
        raise ValueError("it has no tensors of floats")
    if len(weights) < len(found):
        raise ValueError("some names differ only by a wrapper's prefix")
    for name in weights:
        if "/" in name:
            raise ValueError(f"{name!r} cannot be a file's name")
    return weights


def save(weights: Weights, folder: Path) -> None:
    """A new folder appears complete or not at all; in an old one, whole files are replaced."""
    existed = folder.is_dir()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder if existed else folder.parent) as temporary:
        staged = Path(temporary, "weights")
        staged.mkdir()
        for name, tensor in weights.items():
            np.save(staged / f"{name}.npy", tensor)
        if existed:
            for file in list(staged.iterdir()):
                file.replace(folder / file.name)
        else:
            staged.rename(folder)


def one_line(error: Exception) -> str:
    return " ".join(str(error).split()) or type(error).__name__


def export(program: str, source: Path, folder: Path) -> None:
    try:
        weights = read(source)
    except Exception as error:  # PyTorch, pickle and safetensors share no other base.
        sys.exit(f"{program}: cannot read {source}: {one_line(error)}")
    try:
        save(weights, folder)
    except OSError as error:
        sys.exit(f"{program}: cannot write {folder}: {error.strerror or error}")
    print(f"Wrote {len(weights)} tensors to {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a .safetensors file, or one from torch.save")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    export("export_weights", options.source, options.folder)


if __name__ == "__main__":
    main()
