"""WAV files, put together chunk by chunk as various programs save them."""

import struct

import numpy as np

INTEGERS, FLOATS, A_LAW, MU_LAW = 1, 3, 6, 7
GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(tag, body, size=None):
    return (
        tag
        + struct.pack("<I", len(body) if size is None else size)
        + body
        + b"\0" * (len(body) % 2)
    )


def riff(*chunks, size=None, tag=b"RIFF"):
    return chunk(tag, b"WAVE" + b"".join(chunks), size)


def fmt(encoding=INTEGERS, bits=16, channels=1, rate=16000, extensible=False):
    frame = channels * bits // 8
    head = struct.pack(
        "<HHIIHH", 0xFFFE if extensible else encoding, channels, rate, rate * frame, frame, bits
    )
    return chunk(
        b"fmt ", head + (struct.pack("<HHIH", 22, bits, 0, encoding) + GUID_TAIL) * extensible
    )


def encoded(sound, encoding=INTEGERS, bits=16):
    if encoding == FLOATS:
        return sound.astype(f"<f{bits // 8}").tobytes()
    values = np.rint(sound * 2 ** (bits - 1)).astype("<i8") + 128 * (bits == 8)
    return values.reshape(-1, 1).view(np.uint8)[:, : bits // 8].tobytes()


def wav(sound, encoding=INTEGERS, bits=16, rate=16000, extensible=False):
    """The sound is [frames] or [frames, channels], within -1 and 1."""
    header = fmt(encoding, bits, sound.size // len(sound), rate, extensible)
    return riff(header, chunk(b"data", encoded(sound, encoding, bits)))


def containers(data):
    """Ways to store the same 16-bit mono samples."""
    whole, notes = chunk(b"data", data), chunk(b"LIST", b"INFOx")
    sizes = chunk(b"ds64", struct.pack("<QQQI", 0, len(data), len(data) // 2, 0))
    return {
        "more chunks": riff(chunk(b"JUNK", bytes(28)), fmt(), notes, whole, notes),
        "format last": riff(whole, fmt()),
        "a tag after it": riff(fmt(), whole) + b"TAG" + b"x" * 125,
        "piped by ffmpeg": riff(fmt(), chunk(b"data", data, 2**32 - 1), size=2**32 - 1),
        "piped by sox": riff(fmt(), chunk(b"data", data, 0x7FFFF000), size=0x7FFFF024),
        "never closed": riff(fmt(), chunk(b"data", data, 0), size=36) + b"\1",
        "RF64": riff(
            sizes, fmt(), chunk(b"data", data, 2**32 - 1), notes, size=2**32 - 1, tag=b"RF64"
        ),
    }


def samples():
    sound = np.sin(np.arange(24.0)).reshape(-1, 2) / 2
    return [
        *containers(encoded(sound)).values(),
        wav(sound, bits=24, rate=44100, extensible=True),
        wav(sound, FLOATS, 32, rate=8000),
        riff(fmt(MU_LAW, 8), chunk(b"data", b"abcd")),
    ]
