"""The pixels of a PNG at their full depth, which Pillow gives only for some kinds."""

from __future__ import annotations

import math
import struct
import zlib
from io import BytesIO

import numpy as np
from PIL import Image

from neureka_py.runtime.device import HostArray

_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}


def depth(data: bytes) -> int:
    return data[24]


def has_all_rows(data: bytes) -> bool:
    width, height, bits, colour_type = struct.unpack_from(">IIBB", data, 16)
    missing: int = height * (1 + math.ceil(width * bits * _CHANNELS[colour_type] / 8))
    position, inflater = 8, zlib.decompressobj()
    while missing > 0 and position + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, position)
        if kind == b"IDAT":
            chunk = data[position + 8 : position + 8 + length]
            for start in range(0, len(chunk), 4096):
                if missing > 0:
                    missing -= len(inflater.decompress(chunk[start : start + 4096]))
        position += 12 + length
    return missing <= 0


def deep_pixels(image: Image.Image, data: bytes) -> HostArray:
    """The uint16 pixels of a PNG of 16 bits. A transparent colour becomes a channel."""
    channels = _CHANNELS[data[25]]
    if channels == 1:
        pixels = np.atleast_3d(np.asarray(image))
    elif channels == 2:
        pixels = _decoded(data, "RGBA").view(">u2").astype(np.uint16)
    else:  # Pillow keeps the high bytes. Told that the order is the other, it keeps the low ones.
        pixels = np.asarray(image).astype(np.uint16) << 8 | _decoded(data, f"{image.mode};16L")
    if (transparent := image.info.get("transparency")) is None:
        return pixels
    return np.dstack([pixels, (pixels != transparent).any(-1) * np.uint16(0xFFFF)])


def _decoded(data: bytes, raw_mode: str) -> HostArray:
    with Image.open(BytesIO(data)) as image:
        image.tile = [tile._replace(args=raw_mode) for tile in image.tile]
        return np.asarray(image)
