#!/usr/bin/env python3
"""Download a graph example's trained weights from huggingface.co, as a folder of NPY files."""

import argparse
import sys
from pathlib import Path

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub import try_to_load_from_cache as find_in_cache

from export_weights import export, one_line

REPOSITORIES = {
    "inception_resnet_v2": "timm/inception_resnet_v2.tf_in1k",
    "inception_v3": "timm/inception_v3.tv_in1k",
    "inception_v4": "timm/inception_v4.tf_in1k",
    "mobilenet": "timm/mobilenetv1_100.ra4_e3600_r224_in1k",
    "mobilenet_v2": "timm/mobilenetv2_100.ra_in1k",
    "resnet18": "timm/resnet18.a1_in1k",
    "resnet50": "timm/resnet50.a1_in1k",
    "resnet_v2_50": "timm/resnetv2_50.a1h_in1k",
    "resnext50": "timm/resnext50_32x4d.a1_in1k",
    "vgg16": "timm/vgg16.tv_in1k",
    "vgg19": "timm/vgg19.tv_in1k",
}
CHECKPOINT = "model.safetensors"


def download(repository: str) -> Path:
    path = find_in_cache(repository, CHECKPOINT)
    if not isinstance(path, str):
        # Without a network this fails at once, where the download would retry for a long time.
        get_hf_file_metadata(hf_hub_url(repository, CHECKPOINT), timeout=10)
        path = hf_hub_download(repository, CHECKPOINT)
    return Path(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=REPOSITORIES)
    parser.add_argument("--output", type=Path, metavar="DIR", help="default: build/weights/NETWORK")
    options = parser.parse_args()
    repository = REPOSITORIES[options.network]
    folder = options.output or Path(__file__).parents[1] / "build/weights" / options.network

    try:
        checkpoint = download(repository)
    except Exception as error:  # The hub and its HTTP client share no other base.
        sys.exit(f"fetch_weights: cannot download {repository}: {one_line(error)}")
    export("fetch_weights", checkpoint, folder)


if __name__ == "__main__":
    main()
