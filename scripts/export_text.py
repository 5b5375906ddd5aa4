"""Export language models and Whisper from huggingface.co, for `generate` and `transcribe`.

It needs torch, transformers and onnxruntime; scripts/export_text installs them and runs it.
"""

import argparse
import logging
import os
import shutil
import sys
import warnings
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import torch
import transformers

from text_exports import decoder, whisper
from text_exports.common import ExportError

DEFAULTS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai/whisper-tiny"]


def export(source: str, folder: Path) -> None:
    """The folder gets its name last, so one that is there is whole."""
    is_whisper = transformers.AutoConfig.from_pretrained(source).model_type == "whisper"
    unfinished = folder.with_name(f"{folder.name}.part")
    unfinished.mkdir(parents=True, exist_ok=True)
    try:
        with torch.no_grad():
            (whisper if is_whisper else decoder).export(source, unfinished)
        unfinished.rename(folder)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets a folder for each model")
    parser.add_argument("models", nargs="*", default=DEFAULTS, help="names on the hub, or folders")
    options = parser.parse_args()
    # The tracer and the quantisers would print thousands of lines.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    for source in options.models:
        folder = options.folder / Path(source).name
        if folder.exists():
            print(f"{folder} is there already; delete it to export it again")
            continue
        print(f"Exporting {source} to {folder}", flush=True)
        try:
            export(source, folder)
        except (ExportError, OSError, ValueError) as error:
            sys.exit(f"export_text: cannot export {source}: {str(error).splitlines()[0]}")


if __name__ == "__main__":
    main()
