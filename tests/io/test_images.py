"""What Pillow and other encoders write loads with every channel and bit, and upright."""

import struct
import zlib

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps

import neureka_py as nk

DEEP = np.random.default_rng(0).integers(0, 2**16, (6, 5, 4), dtype=np.uint16)
PIXELS = (DEEP >> 8).astype(np.uint8)


def png_bytes(rows, width, depth, colour_type, transparent=None):
    """Pillow writes few of the format's depths. Each row is stored as its difference from the one above."""
    rows = np.diff(rows.view(np.uint8).reshape(len(rows), -1), axis=0, prepend=np.uint8(0))
    chunks = {b"IHDR": struct.pack(">IIBBBBB", width, len(rows), depth, colour_type, 0, 0, 0)}
    if transparent is not None:
        chunks[b"tRNS"] = np.array(transparent, ">u2").tobytes()
    chunks |= {b"IDAT": zlib.compress(b"".join(b"\2" + row.tobytes() for row in rows)), b"IEND": b""}
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


@pytest.mark.parametrize(("channels", "colour_type"), [(1, 0), (2, 4), (3, 2), (4, 6)])
def test_sixteen_bits_are_kept_unless_a_mode_is_asked_for(tmp_path, device, channels, colour_type):
    (path := tmp_path / "a.png").write_bytes(
        png_bytes(DEEP[..., :channels].astype(">u2"), 5, 16, colour_type)
    )
    assert_array_equal(nk.load(path, device).numpy(), DEEP[..., :channels], strict=True)
    mode = ["L", "LA", "RGB", "RGBA"][channels - 1]
    assert_array_equal(nk.load(path, mode=mode).numpy(), PIXELS[..., :channels], strict=True)


@pytest.mark.parametrize(("channels", "colour_type"), [(1, 0), (3, 2)])
def test_a_transparent_colour_of_sixteen_bits_becomes_a_channel(tmp_path, channels, colour_type):
    pixels, alpha = DEEP[..., :channels].copy(), np.full((6, 5), 0xFFFF, np.uint16)
    pixels[0, 0], alpha[2, 3] = pixels[2, 3] ^ 1, 0
    (path := tmp_path / "a.png").write_bytes(
        png_bytes(pixels.astype(">u2"), 5, 16, colour_type, pixels[2, 3])
    )
    assert_array_equal(nk.load(path).numpy(), np.dstack([pixels, alpha]), strict=True)
    assert_array_equal(nk.load(path, mode="RGBA").numpy()[..., 3], alpha >> 8)


@pytest.mark.parametrize(
    ("depth", "byte", "grey"), [(1, 0b10000000, 255), (2, 0b01000000, 85), (4, 0x10, 17)]
)
def test_a_transparent_level_of_few_bits_becomes_a_channel(tmp_path, depth, byte, grey):
    (tmp_path / "a.png").write_bytes(png_bytes(np.uint8([[byte]]), 2, depth, 0, [1]))
    assert nk.load(tmp_path / "a.png").tolist() == [[[grey, 0], [0, 255]]]


@pytest.mark.parametrize(
    ("mode", "options", "loaded_mode"),
    [
        ("1", {}, "L"),
        ("1", {"transparency": 0}, "LA"),
        ("L", {"transparency": int(PIXELS[0, 0, 0])}, "LA"),
        ("RGB", {"transparency": tuple(PIXELS[0, 0, :3].tolist())}, "RGBA"),
        ("P", {}, "RGB"),
        ("P", {"transparency": 0}, "RGBA"),
        ("P", {"transparency": bytes(range(256))}, "RGBA"),
    ],
)
def test_pillows_modes(tmp_path, mode, options, loaded_mode):
    Image.fromarray(PIXELS[..., :3]).convert(mode).save(path := tmp_path / "a.png", **options)
    with Image.open(path) as image:
        assert_array_equal(nk.load(path).numpy(), np.atleast_3d(image.convert(loaded_mode)), strict=True)
    for each in ("L", "LA", "RGB", "RGBA"):
        assert nk.load(path, mode=each).shape == (6, 5, len(each))


def test_cmyk_loads_as_colours_or_as_inks(tmp_path):
    Image.new("CMYK", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.jpg")
    assert nk.load(tmp_path / "a.jpg")[0, 0].tolist() == [0, 255, 255]
    assert nk.load(tmp_path / "a.jpg", mode="CMYK")[0, 0].tolist() == [255, 0, 0, 0]


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_every_orientation(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / name, exif=exif)
    with Image.open(tmp_path / name) as image:
        assert_array_equal(nk.load(tmp_path / name).numpy(), ImageOps.exif_transpose(image))


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_faults_in_other_tags_do_not_matter(tmp_path, name):
    def loaded(exif):
        Image.fromarray(PIXELS[..., :3]).save(tmp_path / name, exif=exif)
        return nk.load(tmp_path / name).numpy()

    turned = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + struct.pack("<HHII", 0x0112, 3, 1, 6)
    resolution_as_text = struct.pack("<HHI4sI", 0x011A, 2, 3, b"72", 0)
    assert_array_equal(loaded(turned + resolution_as_text), np.rot90(loaded(b""), -1))
    assert loaded(turned).size == PIXELS[..., :3].size  # Cut short.
    assert_array_equal(loaded(b"Exif\0\0nonsense"), loaded(b""))


def test_an_animation_asks_which_frame(tmp_path):
    first, second = Image.fromarray(PIXELS[..., :3]), Image.fromarray(PIXELS[..., 1:])
    first.save(path := tmp_path / "a.png", save_all=True, append_images=[second])
    for options in ({}, {"frame": 2}):
        with pytest.raises(nk.FileFormatError, match="frame=0 to frame=1"):
            nk.load(path, **options)
    assert_array_equal(nk.load(path, frame=1).numpy(), second)
