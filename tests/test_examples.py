"""Slow tests import their examples themselves, since those need packages that the quick tests do not."""

import os
import subprocess
import sys

import numpy as np
import pytest

import neureka_py as nk
from examples import char_lstm, custom_operation


@pytest.fixture
def run(device, tmp_path, monkeypatch, capsys):
    def run(example, *arguments):
        monkeypatch.chdir(tmp_path)
        result = example.main(["--device", device.key, *map(str, arguments)])
        assert device.name in capsys.readouterr().out
        return result

    return run


@pytest.mark.slow
def test_the_cnn_reads_96_percent_of_held_out_digits(run):
    from examples import mnist_cnn

    assert run(mnist_cnn, "--steps", 200) >= 0.96
    assert nk.load("mnist_cnn.png").shape[:2] == (400, 1100)


@pytest.mark.slow
def test_the_cnn_gets_the_same_digits_from_idx_files(tmp_path):
    from examples import mnist_cnn

    paths = tmp_path / "train-images-idx3-ubyte.gz", tmp_path / "train-labels-idx1-ubyte"
    images, labels = mnist_cnn.mnist_data()
    nk.save(images.reshape(-1, 28, 28).astype(np.uint8), paths[0])
    nk.save(labels.astype(np.uint8), paths[1])
    for ours, shipped in zip(
        mnist_cnn.load_digits("cpu", paths)[1], mnist_cnn.load_digits("cpu")[1], strict=True
    ):
        np.testing.assert_allclose(ours.numpy(), shipped.numpy(), rtol=1e-6)
    with pytest.raises(SystemExit, match="then their labels"):
        mnist_cnn.load_digits("cpu", paths[::-1])


@pytest.mark.slow
def test_the_lstm_learns_more_than_how_common_each_character_is(run):
    _, counts = np.unique(list("".join(char_lstm.topics.values())), return_counts=True)
    shares = counts / counts.sum()
    assert run(char_lstm, "--steps", 50, "--length", 10) < -(shares * np.log2(shares)).sum() - 0.3


@pytest.mark.parametrize(("contents", "message"), [(b"short", "at least 330"), (b"\xe9" * 400, "as UTF-8")])
def test_the_lstm_says_why_a_text_will_not_do(tmp_path, capsys, contents, message):
    (tmp_path / "a.txt").write_bytes(contents)
    with pytest.raises(SystemExit):
        char_lstm.main(["--device", "cpu", "--text", str(tmp_path / "a.txt")])
    assert message in capsys.readouterr().err


def test_the_lstm_writes_to_a_terminal_that_has_only_ascii(tmp_path):
    (tmp_path / "a.txt").write_text("größe " * 60, "utf-8")
    options = ["--device", "cpu", "--text", tmp_path / "a.txt", "--steps", "0", "--length", "1"]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    run = subprocess.run([sys.executable, char_lstm.__file__, *options], env=environment, capture_output=True)
    assert rb"gr\xf6\xdfe" in run.stdout, run.stderr


@pytest.mark.slow
def test_the_autoencoder_is_sparse_and_reconstructs(run):
    from examples import sparse_autoencoder

    explained, activity = run(sparse_autoencoder, "--steps", 500)
    assert explained > 0.75
    assert activity < 2 * sparse_autoencoder.ACTIVITY
    assert nk.load("sparse_autoencoder.png").shape == (336, 336, 1)


def test_the_custom_operation_fits_a_circle(run):
    np.testing.assert_allclose(run(custom_operation), 1, atol=0.05)


def test_the_custom_operation_matches_its_formula(device):
    a, b = (np.random.default_rng(0).normal(size=(3, n)).astype(np.float32).T for n in (5, 4))
    with nk.registry.scope():
        nk.registry.add(custom_operation.DISTANCES)
        result = nk.distances(nk.tensor(a.T, device=device).T, nk.tensor(b, device=device))
    np.testing.assert_allclose(result.numpy(), np.linalg.norm(a[:, None] - b, axis=2) ** 2, rtol=1e-5)
