"""ac_wav_load, on files as various programs save them."""

import wave

import numpy as np
import pytest

from benchmarks.library import Context, Handle, LibraryError, read
from wav_files import A_LAW, FLOATS, INTEGERS, MU_LAW, chunk, containers, encoded, fmt, riff, wav

SOUND = np.random.default_rng(0).uniform(-0.99, 0.99, (101, 6))


@pytest.fixture
def load(tmp_path):
    def samples(contents):
        (tmp_path / "a.wav").write_bytes(contents)
        path = bytes(tmp_path / "a.wav")
        return read(Handle("tensor", "ac_wav_load", Context(), path, None))

    return samples


@pytest.mark.parametrize(("channels", "extensible"), [(1, False), (2, False), (6, True)])
@pytest.mark.parametrize(
    ("encoding", "bits"),
    [*((INTEGERS, bits) for bits in (8, 16, 24, 32)), (FLOATS, 32), (FLOATS, 64)],
)
def test_samples_are_scaled_and_mixed(load, encoding, bits, channels, extensible):
    sound = SOUND[:, :channels]
    result = load(wav(sound, encoding, bits, extensible=extensible))
    np.testing.assert_allclose(result, sound.mean(axis=1), rtol=0, atol=max(2.0**-bits, 1e-7))


def test_a_file_of_pythons(load, tmp_path):
    with wave.open(str(tmp_path / "b.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.int16([-32768, -1, 0, 16384]).tobytes())
    assert load((tmp_path / "b.wav").read_bytes()).tolist() == [-1, -(2**-15), 0, 0.5]


@pytest.mark.parametrize(
    ("encoding", "values"),
    [
        (MU_LAW, {0x00: -32124, 0x80: 32124, 0xFF: 0, 0x7E: -8, 0xEF: 132, 0x3A: -2620}),
        (A_LAW, {0x2A: -32256, 0xAA: 32256, 0xD5: 8, 0x55: -8, 0xC5: 264, 0x00: -5504}),
    ],
)
def test_telephone_codes(load, encoding, values):
    result = load(riff(fmt(encoding, 8), chunk(b"data", bytes(values))))
    assert (result * 32768).tolist() == list(values.values())


@pytest.mark.parametrize("name", containers(b""))
def test_containers(load, name):
    result = load(containers(encoded(SOUND[:, 0]))[name])
    np.testing.assert_array_equal(result, load(wav(SOUND[:, 0])), strict=True)


@pytest.mark.parametrize("rate", [8000, 11025, 22050, 44100, 48000, 96000, 16001])
def test_resampling_keeps_tones_and_drops_what_would_alias(load, rate):
    def tones(count, rate, *pitches):
        return sum(np.sin(2 * np.pi * pitch * np.arange(count) / rate) / 4 for pitch in pitches)

    kept = 440, 0.41 * min(rate, 16000)
    result = load(wav(tones(rate, rate, *kept, *[8200] * (rate > 16400)), FLOATS, 32, rate))
    assert len(result) == 16000
    assert np.abs(result - tones(16000, 16000, *kept))[100:-100].max() < 2e-4


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "expected a WAV file, but the file is empty"),
        (b"ID3\4" + bytes(40), "MP3 audio; convert it to WAV"),
        (b"fLaC" + bytes(40), "FLAC audio"),
        (riff(fmt(), tag=b"RIFX"), "not little-endian"),
        (wav(SOUND)[:-7], "cut short: a chunk lacks 7 bytes"),
        (riff(fmt()), "no whole 'data' chunk"),
        (riff(chunk(b"fmt ", b"ab"), chunk(b"data", b"ab")), "no whole 'fmt' chunk"),
        (riff(fmt(), chunk(b"data", b""), chunk(b"LIST", b"INFO")), "no samples"),
        (riff(fmt(0x11, 4), chunk(b"data", b"ab")), "encoding 0x11 and 4 bits"),
        (riff(fmt(channels=0), chunk(b"data", b"ab")), "0 channels"),
        (wav(SOUND, rate=0), "the sample rate is 0"),
        (wav(np.array([0, np.nan]), FLOATS, 32), "sample 1 is nan"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_cause(load, contents, message):
    with pytest.raises(LibraryError, match=f"a.wav: .*{message}"):
        load(contents)
