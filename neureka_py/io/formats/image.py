"""PNG and JPEG, as tensors of shape (height, width, channels)."""

from __future__ import annotations

import re
import struct
import warnings
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from neureka_py.base.errors import FileFormatError
from neureka_py.core.engine.conversion import tensor
from neureka_py.core.tensors.tensor import Tensor
from neureka_py.io.arrays import one_array
from neureka_py.io.formats import png
from neureka_py.io.reporting import reported_as
from neureka_py.runtime.device import Device, HostArray

_FORMATS = ("PNG", "JPEG")
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, LookupError, struct.error, zlib.error)
# For each EXIF orientation: whether to mirror, and then the quarter turns to the left.
_UPRIGHT = {
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}
_START_OF_SCAN = 0xDA
_JPEG_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# With each restart marker in turn, since a scan may end just where the next is due.
_SCAN_FILLER = b"".join(bytes([*range(140, 204), 0xFF, 0xD0 + k % 8]) for k in range(9))


def read(path: Path, device: Device, *, mode: str | None = None, frame: int | None = None) -> Tensor:
    data = path.read_bytes()
    with (
        warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning),
        reported_as("the image is too large", Image.DecompressionBombWarning, Image.DecompressionBombError),
        reported_as("the file is truncated, damaged or neither PNG nor JPEG", *_DECODING_ERRORS),
    ):
        # Pillow warns of faults in tags that are not used here.
        warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")
        _check(data)
        with Image.open(BytesIO(data), formats=_FORMATS) as image:
            if image.format != "PNG" and _ends_grey(image) and _jpeg_runs_out(data):
                raise FileFormatError(_too_few_pixels(image))
            _seek(image, data, frame)
            pixels = _pixels(image, data, mode)
            is_mirrored, turns = _UPRIGHT.get(_orientation(image), (False, 0))
    return tensor(np.rot90(pixels[:, ::-1] if is_mirrored else pixels, turns), device=device)


def write(contents: object, path: Path, *, quality: int = 95) -> None:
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
            f"pixels are uint8, not {array.dtype}; scale to 0..255, then use .astype(nk.uint8), "
            "or save as .npy"
        )
    # Given a file, Pillow's JPEG encoder does not notice that a full disk has cut its last write short.
    Image.fromarray(array).save(encoded := BytesIO(), "PNG" if is_png else "JPEG", quality=quality)
    path.write_bytes(encoded.getbuffer())


def _check(data: bytes) -> None:
    """Check the checksums and the size before any pixel is decoded. Pillow would make up missing rows."""
    with Image.open(BytesIO(data), formats=_FORMATS) as image:
        image.verify()
        # JPEG spends at least one bit on each block of 8 by 8.
        is_png, most = image.format == "PNG", 8 * 64 * len(data)
        if not (png.has_all_rows(data) if is_png else image.width * image.height <= most):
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


def _seek(image: Image.Image, data: bytes, frame: int | None) -> None:
    """A JPEG's further frames are a camera's previews, so only an animated PNG must be asked for one."""
    count = getattr(image, "n_frames", 1)
    if (frame is None and count > 1 and image.format == "PNG") or (frame or 0) >= count:
        raise FileFormatError(f"it has {count} frame(s); pick one, from frame=0 to frame={count - 1}")
    if frame and image.format == "PNG" and png.depth(data) == 16 and image.mode != "I;16":
        raise FileFormatError("of an animation in colour with 16 bits, only frame=0 can be read")
    image.seek(frame or 0)


def _pixels(image: Image.Image, data: bytes, mode: str | None) -> HostArray:
    depth = png.depth(data) if image.format == "PNG" else 8
    if depth == 16:
        pixels = png.deep_pixels(image, data)
        if mode is None:
            return pixels
        # Pillow's conversion would clip 16 bits to 8, not scale them.
        image = Image.fromarray(((pixels[..., 0] if pixels.shape[2] == 1 else pixels) >> 8).astype(np.uint8))
    elif depth < 8 and image.mode == "L" and 0 < image.info.get("transparency", 0) < 2**depth:
        image.info["transparency"] *= 255 // (2**depth - 1)  # Older Pillow scales only the pixels.
    own = ("L" if image.mode in ("1", "L", "LA") else "RGB") + "A" * image.has_transparency_data
    return np.atleast_3d(np.asarray(image if image.mode == mode else image.convert(own).convert(mode or own)))


def _orientation(image: Image.Image) -> int:
    """An image whose EXIF data cannot be read counts as upright, as in image viewers."""
    try:
        return int(image.getexif().get(ExifTags.Base.Orientation, 1))
    except (TypeError, *_DECODING_ERRORS):
        return 1
