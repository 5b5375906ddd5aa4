"""Recurrent layers, which take one step in ACL and have a tensor for each gate."""

import numpy as np

from porting.neural import activation
from porting.ours import op
from porting.twin import UNMATCHED, blank, floats, integers, tensor, twin

# fmt: off
BATCH, INPUTS, UNITS = 2, 8, 16
ACL_GATES, OUR_GATES = "ifco", "iofc"


def doubled(bias):
    return np.append(bias, np.zeros_like(bias))[None]


def small(*shape):
    return floats(*shape, low=-0.5, high=0.5)


def rnn(arrange):
    return lambda x, w, r, b, h: op(
        "rnn candidate=relu", x[None], w[None], arrange(r)[None], doubled(b), None, h[None])


twin("RNNLayer", f"x, w, r, b, h, out, *new {activation('RELU')}",
     rnn(lambda r: r), rnn(lambda r: r.T), x=floats(BATCH, INPUTS), w=small(UNITS, INPUTS),
     r=small(UNITS, UNITS), b=small(UNITS), h=floats(BATCH, UNITS), out=blank("F32", BATCH, UNITS))


def stacked(operands, kind, order):
    parts = [operands[kind + gate] for gate in order]
    return tensor(np.concatenate(parts), **vars(parts[0].info) | {"type": parts[0].type})


GATES = {
    kind + gate: small(UNITS, *shape)
    for kind, shape in {"w": [INPUTS], "r": [UNITS], "b": []}.items()
    for gate in ACL_GATES
}


def lstm(order, line="", gates=GATES):
    w, r, b = (stacked(gates, kind, order) for kind in "wrb")
    return lambda x, h, c: op(
        f"lstm {line}", x[None], w[None], r[None], doubled(b), None, h[None], c[None], outputs=3
    )[1:]


FROM_FORGET_GATE = GATES | {kind + "i": -GATES[kind + "f"] for kind in "wrb"}
for input_gate, port, recipe in (
    (".set_cifg_params(wi, ri, (Tensor *)nullptr, bi)", lstm(ACL_GATES), lstm(OUR_GATES)),
    ("", lstm("fofc", "coupled_gates=true"), lstm(OUR_GATES, gates=FROM_FORGET_GATE)),
):
    twin("LSTMLayer",
         "x, wf, wc, wo, rf, rc, ro, bf, bc, bo, h, c, scratch, out1, out2, copy, "
         f"LSTMParams<ITensor>(){input_gate}, {activation('TANH, 1, 1')}", port, recipe,
         x=floats(BATCH, INPUTS), h=floats(BATCH, UNITS), c=floats(BATCH, UNITS), **GATES,
         scratch=blank("F32", BATCH, (4 if input_gate else 3) * UNITS),
         **{name: blank("F32", BATCH, UNITS) for name in ("out1", "out2", "copy")})


def lstm_with_extras(line):
    def step(x, h, c, pi, pf, po, p, pb):
        w, r, b = (stacked(GATES, kind, OUR_GATES)[None] for kind in "wrb")
        inputs = x[None], w, r, doubled(b), None, h[None], c[None]
        extras = np.concatenate([pi, po, pf])[None], p[None], pb[None]
        return op(f"lstm candidate=relu output=relu {line}", *inputs, *extras, outputs=3)[1:]

    return step


for clips, line, recipe in (
    ("", "", None),
    (", 0.9f, 0.8f", "cell_clip=0.9 projection_clip=0.8", UNMATCHED),
):
    twin("LSTMLayer",
         "x, wf, wc, wo, rf, rc, ro, bf, bc, bo, h, c, scratch, out1, out2, copy, "
         "LSTMParams<ITensor>().set_cifg_params(wi, ri, pi, bi).set_peephole_params(pf, po)"
         f".set_projection_params(p, pb), {activation('RELU')}{clips}",
         lstm_with_extras(line), recipe,
         x=floats(BATCH, INPUTS), h=floats(BATCH, UNITS), c=floats(BATCH, UNITS), **GATES,
         **{name: small(UNITS) for name in ("pi", "pf", "po", "pb")}, p=small(UNITS, UNITS),
         scratch=blank("F32", BATCH, 4 * UNITS),
         **{name: blank("F32", BATCH, UNITS) for name in ("out1", "out2", "copy")})

STATE, CELL = {"scale": 2**-7, "zero_point": 128}, {"scale": 2**-11}
QUANTIZED_GATES = {
    name: integers("S32", UNITS, low=-9999, high=9999)
    if name[0] == "b"
    else integers("QASYMM8", *values.shape, scale=2**-8, zero_point=120)
    for name, values in GATES.items()
}


def lstm_quantized(crossed):
    w, r, b = (stacked(QUANTIZED_GATES, kind, OUR_GATES) for kind in "wrb")
    if crossed:
        joined = tensor(np.hstack([r, w]), **vars(w.info))
        w, r = joined[:, :INPUTS], joined[:, INPUTS:]

    def step(x, h, c):
        hidden, cell = op("lstm_quantized", x, w, r, b, h, c, outputs=2)
        return cell // 16, hidden  # both in steps of 2^-7

    return step


twin("LSTMLayerQuantized", "x, wi, wf, wc, wo, ri, rf, rc, ro, bi, bf, bc, bo, c, h, out1, out2",
     lstm_quantized(crossed=False), lstm_quantized(crossed=True),
     tolerance=1, view=lambda cell, hidden: (cell // 16, hidden), **QUANTIZED_GATES,
     x=integers("QASYMM8", BATCH, INPUTS, **STATE), h=integers("QASYMM8", BATCH, UNITS, **STATE),
     c=integers("QSYMM16", BATCH, UNITS, low=-4000, high=4000, **CELL),
     out1=blank("QSYMM16", BATCH, UNITS, **CELL), out2=blank("QASYMM8", BATCH, UNITS, **STATE))
