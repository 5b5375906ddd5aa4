"""STFT and DFT against NumPy, with the options that ONNX's node tests leave out."""

import numpy as np
import pytest

from benchmarks.library import Graph, LibraryError
from onnx_models import Model, assert_close, reference


def as_complex(parts):
    return parts[..., 0] + 1j * parts[..., 1] if parts.shape[-1] == 2 else parts[..., 0]


def as_parts(values):
    parts = [values.real, values.imag] if np.iscomplexobj(values) else [values]
    return np.stack(parts, -1).astype(np.float32)


@pytest.mark.parametrize("length", [None, 1, 2, 7, 12, 25])
@pytest.mark.parametrize(
    ("parts", "inverse", "onesided", "expected"),
    [
        (1, 0, 0, np.fft.fft),
        (2, 0, 0, np.fft.fft),
        (1, 0, 1, np.fft.rfft),
        (2, 1, 0, np.fft.ifft),
        (2, 1, 1, np.fft.irfft),
    ],
)
def test_dft(context, parts, inverse, onesided, expected, length):
    for shape, axis in (((3, 10), 1), ((2, 11, 3), 1), ((2, 3, 2, 9), -2)):
        m = Model(20)
        x = m.input(m.noise(*shape, parts))
        y = m.DFT(x, length, axis, inverse=inverse, onesided=onesided)
        wanted = expected(as_complex(m.feeds[0]), length, axis % (len(shape) + 1))
        assert_close(Graph(context, m.bytes(y))(*m.feeds), [as_parts(wanted)])


@pytest.mark.parametrize(
    ("parts", "onesided", "has_window"), [(1, 1, True), (1, 0, False), (2, 0, False)]
)
def test_stft_at_several_lengths(context, parts, onesided, has_window):
    m = Model(17)
    x = m.input(m.noise(2, 50, parts), [2, "samples", parts])
    model = m.bytes(m.STFT(x, 5, m.HannWindow(20) if has_window else None, 20, onesided=onesided))
    graph, window = Graph(context, model), np.hanning(21)[:20] if has_window else 1
    for samples in (20, 333, 64):
        signal = m.noise(2, samples, parts)
        frames = np.lib.stride_tricks.sliding_window_view(as_complex(signal), 20, 1)[:, ::5]
        wanted = np.fft.fft(frames * window)[..., : 11 if onesided else 20]
        assert_close(graph(signal), [as_parts(wanted)])


def test_a_mel_spectrogram_of_a_signal_without_a_last_axis(context):
    m = Model(17)
    spectrum = m.STFT(m.input(m.noise(1, 4000)), 160, m.HammingWindow(400, periodic=0))
    power = m.ReduceSumSquare(spectrum, axes=[-1], keepdims=0)
    model = m.bytes(m.MatMul(power, m.MelWeightMatrix(40, 400, 16000, 20.0, 7600.0)))
    assert_close(Graph(context, model)(*m.feeds), reference(model)(*m.feeds))


def exported_atan2(m, parts, turn=np.pi):
    x, y = (m.Gather(parts, part, axis=-1) for part in (0, 1))
    arc = m.Atan(m.Div(y, x))
    turned = m.Where(m.Greater(y, 0.0), m.Add(arc, turn), m.Sub(arc, turn))
    return m.Where(m.Less(x, 0.0), turned, arc)


def test_the_phase_of_a_spectrum_is_pytorchs_where_a_part_is_zero(context):
    m = Model(17)
    signal = m.noise(8, 20)
    signal[3] = 0
    spectrum = m.Transpose(
        m.STFT(m.input(signal.reshape(1, -1, 1)), 20, None, 20), perm=[1, 0, 2, 3]
    )
    (phase,) = Graph(context, m.bytes(exported_atan2(m, spectrum)))(*m.feeds)
    expected = np.angle(np.fft.rfft(signal.astype(float)) + 0.0j)
    assert (expected[:, [0, 10]] == np.pi).any(0).all()
    np.testing.assert_allclose(phase[:, 0], expected, atol=1e-5)


def test_other_angles_keep_their_arithmetic(context):
    m = Model(17)
    points = m.input(np.float32([[-1, 0], [0, 0], [-1, 2]]))
    spectrum = m.DFT(m.input(m.noise(2, 7, 2)))
    model = m.bytes(exported_atan2(m, points), exported_atan2(m, spectrum, turn=3.0))
    for ours, theirs in zip(
        Graph(context, model)(*m.feeds), reference(model)(*m.feeds), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda m, x: m.STFT(x, 0, None, 4), "frame_step is 0"),
        (lambda m, x: m.STFT(x, 2), "length or a window is needed"),
        (lambda m, x: m.DFT(x, -3), "dft_length is -3"),
        (lambda m, x: m.DFT(x, None, -1), "holds the parts"),
        (lambda m, x: m.DFT(m.Concat(x, x, x, axis=2)), "last axis must be 1 or 2"),
        (lambda m, _: m.HannWindow(1 << 40), "more than"),
        (lambda m, _: m.MelWeightMatrix(8, 16, 8000, 0.0, 9000.0), "half the sample rate"),
    ],
)
def test_bad_parameters_are_named(context, build, message):
    m = Model(20)
    model = m.bytes(build(m, m.input(m.noise(1, 16, 1))))
    with pytest.raises(LibraryError, match=message):
        Graph(context, model)


@pytest.mark.parametrize("opset", [10, 19])
@pytest.mark.parametrize("mode", ["nearest", "linear"])
@pytest.mark.parametrize("scale", [0.25, 0.75, 2, 16])
def test_resampling_a_signal(context, opset, mode, scale):
    m = Model(opset)
    planes = m.input(m.noise(2, 5, 24))
    operands = [None] * (opset > 10) + [np.float32([1, 1, scale])]
    signals = (planes, m.Conv(planes, m.noise(19, 5, 1)))
    model = m.bytes(*(m.Resize(each, *operands, mode=mode) for each in signals))
    assert_close(Graph(context, model)(*m.feeds), reference(model)(*m.feeds))
