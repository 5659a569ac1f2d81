"""PNG and JPEG, as tensors of shape (height, width, channels)."""

from __future__ import annotations

import math
import re
import struct
import warnings
import zlib
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from neureka_py.errors import ArgumentError, FileFormatError
from neureka_py.io.arrays import one_array
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device
from neureka_py.tensors.conversion import tensor
from neureka_py.tensors.tensor import Tensor

_FORMATS = ("PNG", "JPEG")
_MODES = ("L", "LA", "RGB", "RGBA")
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, LookupError, struct.error, zlib.error)
_PNG_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_START_OF_SCAN = 0xDA
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# With each restart marker in turn, since a scan may end just where the next is due.
_SCAN_FILLER = b"".join(bytes([*range(140, 204), 0xFF, 0xD0 + k % 8]) for k in range(9))


def read(path: Path, device: Device, *, mode: str | None = None) -> Tensor:
    if mode not in (None, *_MODES):
        raise ArgumentError(f"mode is one of {', '.join(_MODES)}, not {mode!r}")
    with (
        warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
        reported_as("the image is too large", Image.DecompressionBombWarning, Image.DecompressionBombError),
        reported_as("the file is truncated, damaged or neither PNG nor JPEG", *_DECODING_ERRORS),
    ):
        _check(path)
        with Image.open(path, formats=_FORMATS) as image:
            if image.format != "PNG" and _ends_grey(image) and _jpeg_runs_out(path.read_bytes()):
                raise FileFormatError(_too_few_pixels(image))
            pixels = np.asarray(_converted(ImageOps.exif_transpose(image), mode))
    return tensor(np.atleast_3d(pixels), device=device)


def write(contents: Any, path: Path, *, quality: int = 95) -> None:
    array, is_png = one_array(contents), path.suffix.lower() == ".png"
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    channels = (1, 2, 3, 4) if is_png else (1, 3)
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in channels)):
        raise FileFormatError(
            "the shape must be (height, width), or (height, width, channels) "
            f"with channels in {channels}, not {array.shape}"
        )
    if array.dtype != np.uint8 and not (is_png and array.ndim == 2 and array.dtype == np.uint16):
        raise FileFormatError(
            f"pixels are uint8, not {array.dtype}; scale to 0..255, then use .astype(nk.uint8)"
        )
    # Given a file, Pillow's JPEG encoder does not notice that a full disk has cut its last write short.
    Image.fromarray(array).save(encoded := BytesIO(), "PNG" if is_png else "JPEG", quality=quality)
    path.write_bytes(encoded.getbuffer())


def _check(path: Path) -> None:
    """Check the checksums and the size before any pixel is decoded. Pillow would make up missing rows."""
    with Image.open(path, formats=_FORMATS) as image:
        image.verify()
        if image.format == "PNG":
            fits = _png_has_all_rows(path.read_bytes())
        else:
            # JPEG spends at least one bit on each block of 8 by 8.
            fits = image.width * image.height <= 8 * 64 * path.stat().st_size
        if not fits:
            raise FileFormatError(_too_few_pixels(image))


def _too_few_pixels(image: Image.Image) -> str:
    return (
        f"the file is truncated or its header is wrong: it cannot hold {image.width} by {image.height} pixels"
    )


def _ends_grey(jpeg: Image.Image) -> bool:
    """The decoder fills what is missing with mid-grey, so no other image needs a closer look."""
    corner = jpeg.crop((jpeg.width - 1, jpeg.height - 1, jpeg.width, jpeg.height))
    return jpeg.mode == "CMYK" or abs(np.asarray(corner.convert("L")).item() - 128) < 8


def _jpeg_runs_out(data: bytes) -> bool:
    """Whether the decoder reads past the first scan's end: if so, filler put there changes the picture."""
    position, marker = 2, 0
    while marker != _START_OF_SCAN:
        position = _marker_from(data, position)
        marker, length = struct.unpack_from(">xBH", data, position)
        position += 2 + length
    end = _marker_from(data, position)
    filled = data[:end] + _SCAN_FILLER + data[end:]
    return Image.open(BytesIO(filled)).tobytes() != Image.open(BytesIO(data)).tobytes()


def _marker_from(data: bytes, position: int) -> int:
    return next((found.start() for found in _JPEG_MARKER.finditer(data, position)), len(data))


def _png_has_all_rows(data: bytes) -> bool:
    width, height, depth, colour_type = struct.unpack_from(">IIBB", data, 16)
    missing: int = height * (1 + math.ceil(width * depth * _PNG_CHANNELS[colour_type] / 8))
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


def _converted(image: Image.Image, mode: str | None) -> Image.Image:
    if image.mode == "I;16":
        # Pillow's conversion would clip 16 bits to 8, not scale them.
        return (
            image
            if mode is None
            else Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert(mode)
        )
    own = ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * image.has_transparency_data
    return image.convert(own).convert(mode or own)
