"""What decoders and Whisper share: the exporter's settings, and the vocabulary's file."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch

Tensors = dict[str, torch.Tensor]


class ExportError(Exception):
    """Why a model cannot be exported."""


class Traced(torch.nn.Module):
    """A function, and the model whose weights it uses."""

    def __init__(self, model: torch.nn.Module, function: Callable[..., Any]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.function(*inputs)


def cache_names(prefix: str, layers: int) -> list[str]:
    return [f"{prefix}.{layer}.{part}" for layer in range(layers) for part in ("key", "value")]


def free_axis(name: str) -> dict[int, str]:
    if name.startswith(("past", "present")):
        return {2: "past" if name.startswith("past") else "total"}
    if name in ("input_ids", "position_ids", "logits"):
        return {1: "new"}
    return {1: "total"} if name == "attention_mask" else {}


def write_onnx(path: Path, module: Traced, example: Tensors, outputs: Sequence[str]) -> None:
    torch.onnx.export(
        module.eval(),
        tuple(example.values()),
        path,
        input_names=list(example),
        output_names=outputs,
        dynamic_axes={name: free_axis(name) for name in (*example, *outputs) if free_axis(name)},
        opset_version=17,
        dynamo=False,
    )


def check_onnx(path: Path, inputs: Tensors, expected: torch.Tensor) -> None:
    """A trace keeps only the branches that its example took, so try it on other sizes."""
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    result = session.run(None, {end.name: inputs[end.name].numpy() for end in session.get_inputs()})
    error = np.abs(result[0] - expected.numpy()).max() / expected.abs().max().item()
    if not error < 1e-3:
        raise ExportError(f"{path.name} differs from the model in PyTorch by {error:.2g}")


def byte_of_character() -> dict[str, int]:
    """Byte-level BPE spells a visible byte as itself, and the others as U+0100 and onwards."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    hidden = [byte for byte in range(256) if byte not in visible]
    return {chr(byte): byte for byte in visible} | {chr(256 + i): b for i, b in enumerate(hidden)}


def sentencepiece_bytes(token: str) -> bytes:
    if re.fullmatch("<0x[0-9A-F]{2}>", token):
        return bytes.fromhex(token[3:5])
    return token.replace("\N{LOWER ONE EIGHTH BLOCK}", " ").encode()


def escaped(text: bytes) -> str:
    return "".join(chr(b) if 32 < b < 127 and b not in b"#%" else f"%{b:02X}" for b in text)


def write_vocabulary(path: Path, tokenizer: Any, ends: Collection[int]) -> None:
    """Line N is token N; docs/text.md has the format."""
    decoder = json.loads(tokenizer.backend_tokenizer.to_str())["decoder"]
    table = byte_of_character() if "ByteLevel" in str(decoder) else None
    added = tokenizer.added_tokens_decoder
    tokens = {number: token for token, number in tokenizer.get_vocab().items()}

    def line(number: int) -> str:
        token = tokens.get(number, "")
        if number in ends:
            return "#end"
        if number in added:
            return ("#" if added[number].special else "") + escaped(token.encode())
        return escaped(
            bytes(map(table.__getitem__, token)) if table else sentencepiece_bytes(token)
        )

    path.write_text("".join(f"{line(number)}\n" for number in range(max(tokens) + 1)))
