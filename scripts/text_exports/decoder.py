"""A language model's step with a KV cache: in F32, with int8 weights, and with 4-bit weights."""

from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
import transformers
from onnxruntime.quantization import QuantType, matmul_nbits_quantizer, quantize_dynamic

from text_exports.common import (
    Tensors,
    Traced,
    cache_names,
    check_onnx,
    write_onnx,
    write_vocabulary,
)
from token_ids import PLACEHOLDER

LARGEST_ONNX_FILE = 2**31


def attention_masks(config: Any, mask: torch.Tensor, queries: torch.Tensor) -> Any:
    """What is added to the scores. transformers' own code for this does not survive a trace."""
    keys = torch.arange(mask.shape[1])
    hidden = (keys[None, :] > queries[:, None])[None, None] | (mask[:, None, None, :] == 0)
    lowest = torch.finfo(torch.float32).min
    if not (window := getattr(config, "sliding_window", None)):
        return hidden.float() * lowest
    sliding = (hidden | (keys[None, :] <= queries[:, None] - window)).float() * lowest
    if not getattr(config, "layer_types", None):
        return sliding
    return {"full_attention": hidden.float() * lowest, "sliding_attention": sliding}


def step(model: Any, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    ids, mask, positions, *past = inputs
    masks = attention_masks(model.config, mask, torch.arange(ids.shape[1]) + past[0].shape[2])
    cache = transformers.DynamicCache()
    for layer in range(len(past) // 2):
        cache.update(past[2 * layer], past[2 * layer + 1], layer)
    result = model(
        ids, attention_mask=masks, position_ids=positions, past_key_values=cache, use_cache=True
    )
    return result.logits, *cached_tensors(cache)


def cached_tensors(cache: Any) -> list[torch.Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def step_inputs(model: Any, ids: torch.Tensor, past: int) -> Tensors:
    """For the step that takes the ids after the first `past`."""
    cache = transformers.DynamicCache()
    model(ids[:, :past], past_key_values=cache, use_cache=True)
    names = cache_names("past_key_values", len(cache.layers))
    return {
        "input_ids": ids[:, past:],
        "attention_mask": torch.ones_like(ids),
        "position_ids": torch.arange(past, ids.shape[1])[None],
        **dict(zip(names, cached_tensors(cache), strict=True)),
    }


def write_step(path: Path, model: Any) -> None:
    ids = torch.arange(10, 22)[None]
    example = step_inputs(model, ids[:, :5], past=3)
    outputs = ["logits", *cache_names("present", (len(example) - 3) // 2)]
    write_onnx(path, Traced(model, partial(step, model)), example, outputs)
    check_onnx(path, step_inputs(model, ids, past=7), model(ids).logits[:, 7:])


def write_quantized(source: Path, is_large: bool) -> None:
    quantize_dynamic(
        source,
        source.with_name("model_int8.onnx"),
        op_types_to_quantize=["MatMul", "Gather"],
        per_channel=True,
        weight_type=QuantType.QInt8,
        use_external_data_format=is_large,
        extra_options={"MatMulConstBOnly": True},
    )
    # Level 4 lets a runtime quantise the other operand to int8.
    quantizer = matmul_nbits_quantizer.MatMulNBitsQuantizer(
        onnx.load(source), block_size=32, is_symmetric=True, accuracy_level=4
    )
    quantizer.process()
    quantizer.model.save_model_to_file(str(source.with_name("model_q4.onnx")), is_large)


def write_tokenizer(folder: Path, tokenizer: Any, model: Any) -> None:
    ends = model.generation_config.eos_token_id
    ends = [*(ends if isinstance(ends, list) else [ends]), tokenizer.eos_token_id]
    write_vocabulary(folder / "vocabulary.txt", tokenizer, ends)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    if tokenizer.chat_template:
        chat = [{"role": "user", "content": PLACEHOLDER}]
        text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        (folder / "chat_template.txt").write_text(text, "utf-8")


def export(source: str, folder: Path) -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(
        source, attn_implementation="eager", dtype=torch.float32
    ).eval()
    write_tokenizer(folder, transformers.AutoTokenizer.from_pretrained(source), model)
    write_step(folder / "model.onnx", model)
    size = sum(file.stat().st_size for file in folder.iterdir())
    write_quantized(folder / "model.onnx", size >= LARGEST_ONNX_FILE)
