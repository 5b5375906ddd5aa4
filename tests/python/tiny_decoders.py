"""Small models with the ends of real decoders, and of Whisper's parts."""

import numpy as np
from onnx import TensorProto

from onnx_models import Model, reference

WORDS, WIDTH = 50, 8


def save(model, path, inputs, outputs):
    """Names the inputs in order, and the outputs by a dict from names to values."""
    proto = model.proto(*outputs.values())
    names = dict(zip((end.name for end in model.inputs), inputs, strict=True))
    names |= {value: name for name, value in outputs.items()}
    for end in (*proto.graph.input, *proto.graph.output):
        end.name = names[end.name]
    for operands in (each for node in proto.graph.node for each in (node.input, node.output)):
        operands[:] = [names.get(name, name) for name in operands]
    path.write_bytes(proto.SerializeToString())
    return path


class Decoder:
    """Layers of causal attention. Each has one cache, whose rows are both keys and values."""

    def __init__(
        self,
        path,
        past="past.{}",
        present="present.{}",
        layers=2,
        shape=(1, 1, "past", WIDTH),
        positions="position_ids",
        integers=np.int64,
    ):
        m, self.axis, self.integers = Model(), shape.index("past"), integers
        self.position_shape = [1, -1] if positions == "position_ids" else [-1]
        sizes = [size if isinstance(size, int) else 1 for size in shape]
        sizes[self.axis] = 0
        self.empty = [np.zeros(sizes, np.float32)] * layers
        sizes[self.axis] = -1

        ids, mask = (m.input(np.zeros(1, integers), ["batch", n]) for n in ("new", "total"))
        places = m.input(np.zeros(1, integers), ["batch", "new"][-len(self.position_shape) :])
        places = m.Reshape(places, [-1])
        x = m.Add(m.Gather(m.noise(WORDS, WIDTH), ids), m.Gather(m.noise(200, WIDTH), places))
        counts = m.CumSum(m.Cast(mask, to=TensorProto.FLOAT), 1)
        limits = m.Add(m.Cast(m.Reshape(places, [-1, 1]), to=TensorProto.FLOAT), 1.0)
        bias = m.Where(m.Greater(counts, limits), -1e9, 0.0)
        outputs = {}
        for layer in range(layers):
            new = m.Reshape(m.MatMul(x, m.noise(WIDTH, WIDTH, scale=0.4)), sizes)
            cache = m.Concat(m.input(self.empty[0], shape), new, axis=self.axis)
            rows = m.Reshape(cache, [-1, WIDTH])
            scores = m.Add(m.MatMul(x, m.Transpose(rows)), bias)
            x = m.Add(x, m.Mul(m.Tanh(m.MatMul(m.Softmax(scores), rows)), 2 / layers))
            outputs[present.format(layer)] = cache
        inputs = ["input_ids", "attention_mask", positions, *map(past.format, range(layers))]
        logits = m.MatMul(x, m.noise(WIDTH, WORDS))
        self.path = save(m, path, inputs, {"logits": logits, **outputs})

    def outputs(self, ids):
        """onnxruntime's, for all the tokens in one run."""
        places = np.arange(len(ids)).reshape(self.position_shape)
        feeds = (np.array(each, self.integers) for each in ([ids], [[1] * len(ids)], places))
        return reference(self.path)(*feeds, *self.empty)

    def greedy(self, prompt, count):
        ids = list(prompt)
        for _ in range(count):
            ids.append(int(self.outputs(ids)[0][0, -1].argmax()))
        return ids[len(prompt) :]


def scripted(m, scores):
    """Logits that are the row of `scores` for each token, and a cache of the tokens so far."""
    ids = m.input(np.zeros(1, np.int64), [1, "new"])
    past = m.input(np.zeros(1, np.float32), [1, "past"])
    present = m.Concat(past, m.Cast(ids, to=TensorProto.FLOAT), axis=1)
    return m.Gather(np.float32(scores), ids), present


def reciter(folder, lines):
    """After token 0, it says each later line of this vocabulary in turn."""
    m = Model()
    logits, present = scripted(m, np.eye(len(lines), k=1))
    (folder / "vocabulary.txt").write_text("\n".join(lines))
    outputs = {"present": present, "logits": logits}
    return save(m, folder / "model.onnx", ["input_ids", "past"], outputs)


def whisper(folder):
    """It says "loud" of a piece that passes 0.5, and else "soft"; in German, always "Ton"."""
    special = ["startoftranscript", "de", "en", "translate", "transcribe", "notimestamps"]
    lines = ["%20soft", "%20loud", "%20Ton", "#end", *(f"#<|{name}|>" for name in special)]
    (folder / "vocabulary.txt").write_text("\n".join(lines))
    for name, size, operator, source, result in (
        ("features", 480000, "Abs", "samples", "input_features"),
        ("encoder", 480000, "ReduceMax", "input_features", "last_hidden_state"),
        ("cross", 1, "Relu", "last_hidden_state", "cross.0.key"),
    ):
        m = Model()
        output = getattr(m, operator)(m.input(np.zeros((1, size), np.float32)))
        save(m, folder / f"{name}.onnx", [source], {result: output})

    m, scores, unit = Model(), np.zeros((10, 10)), np.eye(10, dtype=np.float32)
    scores[:3, 3], scores[4, 6], scores[9, 0] = 9, 9, 0.5
    logits, present = scripted(m, scores)
    level = m.input(np.zeros((1, 1), np.float32))
    is_german = m.ReduceMax(m.Cast(m.Equal(present, 5.0), to=TensorProto.FLOAT))
    logits = m.Sum(logits, m.Mul(level, unit[1]), m.Mul(is_german, 2 * unit[2]))
    inputs = ["input_ids", "past", "cross.0.key"]
    save(m, folder / "decoder.onnx", inputs, {"logits": logits, "present": present})
    return folder
