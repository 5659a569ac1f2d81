import gzip
import io
import json
import os
import struct
import subprocess
import sys
import tracemalloc
import zipfile
import zlib

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_array_equal
from PIL import Image

import neureka_py as nk
from neureka_py.base.dtypes import NUMERIC
from neureka_py.io import FileDevice, FileFormatError, load, save

IDX_DTYPES = ["uint8", "int8", "uint16", "int16", "int32", "int64", "float32", "float64"]
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 5, 4), dtype=np.uint8)


def assert_holds(tensor, expected):
    assert_array_equal(tensor.numpy(), expected, strict=True)


def refusal(path, data, match, **options):
    """Loading `data` must fail with this message, and allocate next to nothing."""
    path.write_bytes(data)
    with pytest.raises(FileFormatError, match=match) as caught:
        load(path, **options)
    assert str(caught.value).startswith(f"{path}: ")
    tracemalloc.start()
    try:
        with pytest.raises(FileFormatError):
            load(path, **options)
        assert tracemalloc.get_traced_memory()[1] < 8 << 20
    finally:
        tracemalloc.stop()


def npy_bytes(shape, descr="<f4", data=b""):
    stream = io.BytesIO()
    np.lib.format.write_array_header_1_0(stream, {"descr": descr, "fortran_order": False, "shape": shape})
    return stream.getvalue() + data


def safetensors_bytes(header, data=b""):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def zip_bytes(member, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.writestr("w.npy", member)
    return stream.getvalue()


def image_bytes(kind, pixels=PIXELS[..., :3]):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, kind)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "dtypes"),
    [
        ("a.npy", NUMERIC),
        ("a.safetensors", [name for name in NUMERIC if name != "complex128"]),
        ("a.idx", IDX_DTYPES),
        ("a-idx3-ubyte.gz", IDX_DTYPES),
    ],
)
def test_every_dtype_and_shape_comes_back(tmp_path, device, name, dtypes):
    for dtype in dtypes:
        for shape in [(), (0, 3), (2, 3, 4)]:
            values = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
            save(nk.tensor(values, device=device), tmp_path / name)
            loaded = load(tmp_path / name, device=device)
            assert loaded.device is device
            assert_holds(loaded, values)


@pytest.mark.parametrize("ending", ["npy", "safetensors", "idx", "csv"])
def test_views_are_saved_by_value_and_load_writable(tmp_path, device, ending):
    values = np.arange(12, dtype=np.float32).reshape(3, 4)
    save(nk.tensor(values, device=device, requires_grad=True).T[::-2], tmp_path / f"a.{ending}")
    loaded = load(tmp_path / f"a.{ending}")
    loaded += 1
    assert_holds(loaded, values.T[::-2] + 1)


def test_numpy_and_safetensors_read_our_files(tmp_path):
    tensors = {"file": nk.tensor([1.0, 2.0]), "layer.0/bias": nk.tensor([[3]])}
    save(tensors, tmp_path / "a.npz", compress=True)
    save(tensors, tmp_path / "a.safetensors")
    with np.load(tmp_path / "a.npz") as archive:
        for theirs in (archive, safetensors.numpy.load_file(tmp_path / "a.safetensors")):
            assert {name: each.tolist() for name, each in theirs.items()} == {
                "file": [1, 2],
                "layer.0/bias": [[3]],
            }
    with safetensors.safe_open(tmp_path / "a.safetensors", "numpy") as file:
        assert file.metadata() is None


def test_numpy_files_load_in_any_order_of_axes_and_bytes(tmp_path, device):
    values = np.arange(6, dtype=np.int32).reshape(2, 3)
    np.savez_compressed(tmp_path / "a.npz", columns=np.asfortranarray(values), big=values.astype(">i4"))
    loaded = load(tmp_path / "a.npz", device)
    assert list(loaded) == ["columns", "big"]
    for each in loaded.values():
        assert_holds(each, values)


def test_strings_come_back_without_pickling(tmp_path):
    save(nk.tensor(["a", "ßc"]), tmp_path / "a.npy")
    assert load(tmp_path / "a.npy").tolist() == np.load(tmp_path / "a.npy").tolist() == ["a", "ßc"]


def test_bfloat16_loads_as_float32(tmp_path, device):
    header = {
        "w": {"dtype": "BF16", "shape": [2, 2], "data_offsets": [0, 8]},
        "n": {"dtype": "U8", "shape": [], "data_offsets": [8, 9]},
    }
    data = struct.pack("<4HB", 0x3F80, 0xC049, 0x7F80, 0x7F00, 7)
    (tmp_path / "a.safetensors").write_bytes(safetensors_bytes(header, data))
    loaded = load(tmp_path / "a.safetensors", device)
    assert_holds(loaded["w"], np.array([[1, -3.140625], [np.inf, 2.0**127]], np.float32))
    assert loaded["n"].item() == 7


@pytest.mark.parametrize("name", ["train-images-idx3-ubyte", "t10k-images.idx3-ubyte", "A.IDX.GZ"])
def test_idx_bytes_are_those_of_the_format(tmp_path, name):
    data = bytes([0, 0, 0x0B, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 2, 0xFF, 0xFE])
    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith("GZ") else (bytes, bytes)
    (tmp_path / name).write_bytes(pack(data))
    loaded = load(tmp_path / name)
    assert_holds(loaded, np.array([[258, -2]], np.int16))
    save(loaded, tmp_path / name)
    assert unpack((tmp_path / name).read_bytes()) == data


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_png_is_exact(tmp_path, device, channels):
    save(nk.tensor(PIXELS[..., :channels], device=device), tmp_path / "a.png")
    assert_holds(load(tmp_path / "a.png", device), PIXELS[..., :channels])
    assert load(tmp_path / "a.png", mode="RGB").shape == (6, 5, 3)


def test_sixteen_bit_grey_keeps_its_depth_or_is_scaled(tmp_path):
    depths = np.array([[[0], [0x8000], [0xFFFF]]], np.uint16)
    save(depths, tmp_path / "a.png")
    assert_holds(load(tmp_path / "a.png"), depths)
    assert load(tmp_path / "a.png", mode="L").tolist() == [[[0], [128], [255]]]


def test_a_palette_loads_as_its_colours(tmp_path):
    image = Image.fromarray(np.array([[0, 1]], np.uint8))
    image.putpalette([10, 20, 30, 40, 50, 60])
    image.save(tmp_path / "a.png", transparency=1)
    assert load(tmp_path / "a.png").tolist() == [[[10, 20, 30, 255], [40, 50, 60, 0]]]


def test_jpeg_is_close_and_upright(tmp_path):
    ramp = np.broadcast_to(np.arange(0, 240, 10, dtype=np.uint8)[:, None, None], (24, 16, 3))
    save(ramp, tmp_path / "a.jpg")
    assert np.abs(load(tmp_path / "a.jpg").numpy().astype(int) - ramp).max() <= 2
    exif = Image.Exif()
    exif[0x0112] = 6  # Orientation: turn clockwise to view.
    Image.fromarray(ramp).save(tmp_path / "b.JPEG", quality=95, exif=exif)
    assert_holds(load(tmp_path / "b.JPEG"), np.rot90(load(tmp_path / "a.jpg").numpy(), -1))


@pytest.mark.parametrize("ending", ["npy", "npz", "safetensors", "idx", "idx.gz", "png", "jpg"])
def test_truncation_anywhere_is_an_error(tmp_path, ending):
    path, pixels = tmp_path / f"a.{ending}", PIXELS[..., :3]
    save({"w": pixels} if ending == "npz" else pixels, path)
    whole = path.read_bytes()
    # A PNG's last four bytes are the checksum of its end mark, after all pixels.
    for length in range(len(whole) - 4 * (ending == "png")):
        path.write_bytes(whole[:length])
        with pytest.raises(FileFormatError):
            load(path)


@pytest.mark.parametrize("ending", ["npy", "npz", "safetensors", "idx", "idx.gz", "png", "jpg", "csv"])
def test_a_damaged_byte_raises_no_other_error(tmp_path, ending):
    path, pixels, refused = tmp_path / f"a.{ending}", PIXELS[..., 0], 0
    save({"w": pixels} if ending == "npz" else pixels, path)
    whole = path.read_bytes()
    for position, byte in enumerate(np.random.default_rng(1).bytes(len(whole))):
        path.write_bytes(whole[:position] + bytes([byte]) + whole[position + 1 :])
        try:
            load(path)
        except FileFormatError:
            refused += 1
    assert refused


HUGE_IDX = struct.pack(">HBB3I", 0, 8, 3, 60000, 2800, 2800) + bytes(10)
LIES = {
    "huge.npy": (npy_bytes((10**6, 10**6)), "takes 4,000,000,000,000 bytes, and 0 follow"),
    "negative.npy": (npy_bytes((-1, -1), data=bytes(4)), "no array has shape"),
    "trailing.npy": (npy_bytes((1,), data=bytes(8)), "the header is wrong"),
    "hollow.npy": (npy_bytes((10**12,), "<U0"), "no array has shape"),
    "dates.npy": (npy_bytes((1,), "<M8[s]", bytes(8)), "it holds datetime64"),
    "pickled.npy": (npy_bytes((1,), "|O"), "pickled"),
    "header.npy": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff", "at most 10,000 bytes"),
    "huge.npz": (zip_bytes(npy_bytes((10**12,))), "w.npy: the file is truncated"),
    "pickled.npz": (zip_bytes(npy_bytes((1,), "|O")), "pickled"),
    "bzip.npz": (zip_bytes(npy_bytes((0,)), zipfile.ZIP_BZIP2), "method"),
    "huge.idx": (HUGE_IDX, "truncated or its header is wrong"),
    "huge.idx.gz": (gzip.compress(HUGE_IDX), "truncated or its header is wrong"),
    "gzipped.idx": (gzip.compress(HUGE_IDX), "must end in .gz"),
    "header.safetensors": (struct.pack("<Q", 1 << 60) + b"{}", "header too large"),
    "huge.safetensors": (
        safetensors_bytes({"w": {"dtype": "F32", "shape": [10**10], "data_offsets": [0, 4 * 10**10]}}),
        "truncated",
    ),
    "float8.safetensors": (
        safetensors_bytes({"w": {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [0, 1]}}, b"\0"),
        "'w' is F8_E4M3",
    ),
    "gif.png": (image_bytes("GIF"), "neither PNG nor JPEG"),
    "model.pt": (b"PK", "pickles"),
    "notes.md": (b"1", "must end in"),
    "empty.npy": (b"", "is empty"),
}


@pytest.mark.parametrize("name", LIES)
def test_a_lying_file_is_refused_before_allocating(tmp_path, name):
    refusal(tmp_path / name, *LIES[name])


@pytest.mark.parametrize(
    ("side", "message"), [(9000, "cannot hold"), (10000, "too large"), (60000, "too large")]
)
def test_an_image_that_lies_about_its_size_is_refused(tmp_path, side, message):
    png, jpeg = bytearray(image_bytes("PNG")), bytearray(image_bytes("JPEG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, side, side)
    refusal(tmp_path / "a.png", png, message)
    refusal(tmp_path / "a.jpg", jpeg, message)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}], ids=str)
@pytest.mark.parametrize("size", [(49, 48), (48, 49), (96, 96)])
def test_a_jpeg_that_overstates_its_size_is_refused(tmp_path, mode, options, size):
    pixels = np.random.default_rng(0).integers(0, 256, (48, 48, 3), np.uint8)
    pixels[32:] = 128  # The grey of missing data is no fault in itself.
    Image.fromarray(pixels).convert(mode).save(tmp_path / "a.jpg", **options)
    assert load(tmp_path / "a.jpg").shape[:2] == (48, 48)
    jpeg = bytearray((tmp_path / "a.jpg").read_bytes())
    struct.pack_into(
        ">HH", jpeg, jpeg.index(b"\xff\xc2" if "progressive" in options else b"\xff\xc0") + 5, *size
    )
    (tmp_path / "a.jpg").write_bytes(jpeg)
    with pytest.raises(FileFormatError, match="cannot hold"):
        load(tmp_path / "a.jpg")


def test_a_png_that_lacks_one_row_is_refused(tmp_path):
    png = bytearray(image_bytes("PNG"))
    png[23] += 1
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    refusal(tmp_path / "a.png", png, "cannot hold 5 by 7")


def test_unpacking_stops_at_max_bytes(tmp_path):
    size = 20 << 20
    refusal(
        tmp_path / "a.npz", zip_bytes(npy_bytes((size,), "|u1", bytes(size))), "max_bytes", max_bytes=10 << 20
    )
    packed = gzip.compress(struct.pack(">HBBI", 0, 8, 1, size) + bytes(size))
    refusal(tmp_path / "a.idx.gz", packed, "max_bytes", max_bytes=10 << 20)


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.npy", {"w": PIXELS}, "holds one tensor"),
        ("a.npy", np.array([None]), "pickled"),
        ("a.npz", {"w": PIXELS, "x": np.array([None])}, "pickled"),
        ("a.npz", {"step": 1}, "dict from names to tensors"),
        ("a.safetensors", {"z": np.array([1j])}, "'z' is complex128"),
        ("a.safetensors", {"a": [{1}]}, "the set at 'a.0'"),
        ("a.idx", np.array([True]), "not bool"),
        ("a.csv", PIXELS, "reshape"),
        ("a.png", PIXELS / 255, "uint8, not float64"),
        ("a.jpg", PIXELS, "channels"),
    ],
)
def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, name, contents, message):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(FileFormatError, match=message):
        save(contents, tmp_path / name)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name != "posix", reason="permissions and links are POSIX's")
def test_saving_keeps_permissions_and_follows_links(tmp_path):
    path, link = tmp_path / "a.safetensors", tmp_path / "latest.safetensors"
    (tmp_path / "usual").touch()
    save(nk.tensor(1), path)
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path)
    save(nk.tensor(2), link)
    assert (load(path).item(), path.stat().st_mode & 0o777, link.is_symlink()) == (2, 0o640, True)


def test_mistaken_calls_name_the_mistake(tmp_path):
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "absent.safetensors")
    with pytest.raises(FileNotFoundError, match="No such folder"):
        save(PIXELS, tmp_path / "absent" / "a.npy")
    with pytest.raises(nk.ArgumentError, match=r"save\(contents, path\)"):
        save("a.npy", PIXELS)
    with pytest.raises(nk.ArgumentError, match="did you mean 'delimiter'"):
        load("a.csv", delimeter=";")


def test_importing_loads_no_parser_or_format_library():
    script = "import sys, neureka_py.io; assert not {'PIL', 'safetensors', 'lark'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_file_device_stores_loads_restores_and_frees(tmp_path, device):
    folder, weights = (
        FileDevice.at(tmp_path / "new"),
        nk.tensor([1.0, 2.0], device=device, requires_grad=True),
    )
    assert list(folder) == []
    folder.store(weights, "layer.0").store(PIXELS, "photo.png")
    assert folder.loadable() == ["layer.0.safetensors", "photo.png"]
    assert folder.load("layer.0", device).device is device
    folder["layer.0"] = weights * 2
    folder.restore(weights, "layer.0")
    assert weights.tolist() == [2, 4]
    folder["photo"] = PIXELS[:2]
    assert_holds(load(tmp_path / "new" / "photo.png"), PIXELS[:2])
    with pytest.raises(nk.ShapeError, match=r"has shape \(2, 5, 4\)"):
        folder.restore(weights, "photo")
    folder.free("photo")
    assert (list(folder), len(folder), "photo" in folder) == (["layer.0"], 1, False)
    with pytest.raises(KeyError, match=r"did you mean 'layer\.0'"):
        folder["layer0"]


def test_file_device_never_guesses_between_files(tmp_path):
    folder = FileDevice(tmp_path).store([1], "a.npy").store([2], "a.idx")
    assert {name: each.item() for name, each in folder.items()} == {"a.npy": 1, "a.idx": 2}
    with pytest.raises(nk.ArgumentError, match=r"a\.idx or a\.npy"):
        folder.free("a")


@pytest.mark.parametrize("name", ["../a.npy", "sub/a", "", ".."])
def test_file_device_stays_inside_its_folder(tmp_path, name):
    save([1], tmp_path / "a.npy")
    folder = FileDevice(tmp_path / "inner")
    with pytest.raises(nk.ArgumentError, match="plain file name"):
        folder.store([2], name)
    with pytest.raises(KeyError):
        folder.free(name)
