#!/usr/bin/env python3
"""Download a network's pretrained weights from huggingface.co, as a folder of NPY files.

Each f32 tensor keeps PyTorch's name and axis order: conv1.weight.npy is [64,3,7,7].
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub import try_to_load_from_cache as find_in_cache
from numpy.typing import NDArray
from safetensors.numpy import load_file

REPOSITORIES = {
    "resnet18": "timm/resnet18.a1_in1k",
}
CHECKPOINT = "model.safetensors"

Weights = dict[str, NDArray[np.float32]]


def download(repository: str) -> Weights:
    path = find_in_cache(repository, CHECKPOINT)
    if not isinstance(path, str):
        # Without a network this fails at once, where the download would retry for a long time.
        get_hf_file_metadata(hf_hub_url(repository, CHECKPOINT), timeout=10)
        path = hf_hub_download(repository, CHECKPOINT)
    # The only integers are batch normalisation's counts of training steps.
    return {
        name: tensor.astype(np.float32)
        for name, tensor in load_file(path).items()
        if tensor.dtype.kind == "f"
    }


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=REPOSITORIES)
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: build/weights/NETWORK")
    options = parser.parse_args()
    repository = REPOSITORIES[options.network]
    folder = options.output or Path(__file__).parents[1] / "build/weights" / options.network

    try:
        weights = download(repository)
    except Exception as error:  # The hub, its HTTP client and safetensors share no other base.
        cause = " ".join(str(error).split()) or type(error).__name__
        sys.exit(f"fetch_weights: cannot download {repository}: {cause}")
    try:
        save(weights, folder)
    except OSError as error:
        sys.exit(f"fetch_weights: cannot write {folder}: {error.strerror or error}")
    print(f"Wrote {len(weights)} tensors of {repository} to {folder}")


if __name__ == "__main__":
    main()
