"""Whisper as four models, each of which takes what the one before gives.

features.onnx   30 seconds at 16 kHz, to a log-mel spectrogram
encoder.onnx    that, to 1,500 hidden states
cross.onnx      those, to each layer's keys and values for cross-attention
decoder.onnx    a step with a KV cache, which reads those keys and values
"""

from functools import partial
from pathlib import Path
from typing import Any

import torch
import transformers
from torch.nn import functional

from text_exports.common import (
    Tensors,
    Traced,
    cache_names,
    check_onnx,
    write_onnx,
    write_vocabulary,
)


def fourier_filters(length: int) -> torch.Tensor:
    """A short-time Fourier transform as a convolution: the cosines, and then the sines."""
    turns = torch.outer(torch.arange(length // 2 + 1), torch.arange(length)) % length / length
    waves = torch.cat([torch.cos(2 * torch.pi * turns), torch.sin(2 * torch.pi * turns)])
    return (waves * torch.hann_window(length))[:, None]


def write_features(path: Path, extractor: Any) -> None:
    filters, margin = fourier_filters(extractor.n_fft), extractor.n_fft // 2
    mel_filters = torch.tensor(extractor.mel_filters.T).float()

    def log_mel(samples: torch.Tensor) -> torch.Tensor:
        padded = functional.pad(samples[:, None], (margin, margin - 1), "reflect")
        squares = functional.conv1d(padded, filters, stride=extractor.hop_length) ** 2
        power = squares[:, : margin + 1] + squares[:, margin + 1 :]
        levels = (mel_filters @ power).clamp(min=1e-10).log10()
        return (torch.maximum(levels, levels.max() - 8) + 4) / 4

    noise = {"samples": torch.randn(1, extractor.n_samples) / 10}
    write_onnx(path, Traced(torch.nn.Module(), log_mel), noise, ["input_features"])
    expected = extractor(
        noise["samples"][0].numpy(), sampling_rate=extractor.sampling_rate, return_tensors="pt"
    )
    check_onnx(path, noise, expected.input_features)


def heads(attention: Any, rows: torch.Tensor) -> torch.Tensor:
    return rows.reshape(1, -1, attention.num_heads, attention.head_dim).transpose(1, 2)


def keys_and_values(attention: Any, rows: torch.Tensor) -> list[torch.Tensor]:
    return [heads(attention, project(rows)) for project in (attention.k_proj, attention.v_proj)]


def attend(attention: Any, rows: torch.Tensor, pair: list[torch.Tensor], mask: Any) -> Any:
    scores = heads(attention, attention.q_proj(rows)) @ pair[0].transpose(2, 3) * attention.scaling
    mixed = (scores if mask is None else scores + mask).softmax(-1) @ pair[1]
    return attention.out_proj(mixed.transpose(1, 2).reshape(1, -1, attention.embed_dim))


def cross(model: Any, hidden: torch.Tensor) -> list[torch.Tensor]:
    layers = model.model.decoder.layers
    return [tensor for layer in layers for tensor in keys_and_values(layer.encoder_attn, hidden)]


def step(model: Any, bias: torch.Tensor, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
    ids, positions, *rest = inputs
    decoder, past, heard = model.model.decoder, rest[: len(rest) // 2], rest[len(rest) // 2 :]
    is_later = torch.arange(past[0].shape[2] + ids.shape[1])[None, :] > positions[0, :, None]
    mask = is_later[None, None].float() * torch.finfo(torch.float32).min
    x = decoder.embed_tokens(ids) + functional.embedding(positions, decoder.embed_positions.weight)
    present: list[torch.Tensor] = []
    for index, layer in enumerate(decoder.layers):
        own = slice(2 * index, 2 * index + 2)
        rows = layer.self_attn_layer_norm(x)
        added = keys_and_values(layer.self_attn, rows)
        present += [torch.cat(pair, 2) for pair in zip(past[own], added, strict=True)]
        x = x + attend(layer.self_attn, rows, present[own], mask)
        x = x + attend(layer.encoder_attn, layer.encoder_attn_layer_norm(x), heard[own], None)
        x = x + layer.fc2(layer.activation_fn(layer.fc1(layer.final_layer_norm(x))))
    return model.proj_out(decoder.layer_norm(x)) + bias, *present


def write_decoder(folder: Path, model: Any, hidden: torch.Tensor) -> None:
    layers = model.config.decoder_layers
    heard = dict(zip(cache_names("cross", layers), cross(model, hidden), strict=True))
    write_onnx(
        folder / "cross.onnx",
        Traced(model, partial(cross, model)),
        {"last_hidden_state": hidden},
        list(heard),
    )

    def inputs(ids: torch.Tensor, past: int) -> Tensors:
        cached = heard["cross.0.key"][:, :, :past]
        positions = {"position_ids": torch.arange(ids.shape[1])[None] + past}
        caches = {name: cached.clone() for name in cache_names("past_key_values", layers)}
        return {"input_ids": ids} | positions | caches | heard

    # Keeps symbols that nobody speaks from being chosen, as Whisper's own decoding does.
    bias = torch.zeros(model.config.vocab_size)
    bias[model.generation_config.suppress_tokens] = -100
    ids, path = torch.arange(100, 105)[None], folder / "decoder.onnx"
    outputs = ["logits", *cache_names("present", layers)]
    write_onnx(path, Traced(model, partial(step, model, bias)), inputs(ids[:, :2], 3), outputs)
    expected = model(encoder_outputs=(hidden,), decoder_input_ids=ids).logits + bias
    check_onnx(path, inputs(ids, 0), expected)


def export(source: str, folder: Path) -> None:
    model = transformers.WhisperForConditionalGeneration.from_pretrained(
        source, attn_implementation="eager", dtype=torch.float32
    ).eval()
    processor = transformers.WhisperProcessor.from_pretrained(source)
    tokenizer, extractor = processor.tokenizer, processor.feature_extractor
    write_vocabulary(folder / "vocabulary.txt", tokenizer, [tokenizer.eos_token_id])
    write_features(folder / "features.onnx", extractor)
    features = torch.randn(1, extractor.feature_size, extractor.nb_max_frames)
    encoder = Traced(model, lambda x: model.model.encoder(x).last_hidden_state)
    outputs = ["last_hidden_state"]
    write_onnx(folder / "encoder.onnx", encoder, {"input_features": features}, outputs)
    write_decoder(folder, model, encoder(features))
