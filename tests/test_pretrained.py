"""Real weights from Hugging Face, against the same weights in PyTorch."""

from importlib import import_module

import numpy as np
import pytest

import neureka_py as nk
from benchmarks import pretrained

pytestmark = pytest.mark.slow
PROMPT, NEW_TOKENS = "The best thing about living by the sea is", 8


def assert_logits_match(ours, theirs):
    np.testing.assert_allclose(ours.numpy(), theirs, rtol=0, atol=1e-3)


# Imported late, so that the quick tests can be collected without the examples' packages.
@pytest.fixture(scope="module")
def resnet18():
    return import_module("examples.resnet18")


@pytest.fixture(scope="module")
def distilgpt2():
    return import_module("examples.distilgpt2")


@pytest.fixture(scope="module")
def resnet_reference(resnet18):
    from torch import tensor

    weights = {name: tensor(each) for name, each in pretrained.weights_of(resnet18.WEIGHTS).items()}
    images = np.concatenate([resnet18.prepare(path, "cpu").numpy() for path in resnet18.sample_photos()])
    return images, pretrained.resnet18(pretrained.torch_operations(), weights, tensor(images)).numpy()


@pytest.fixture(scope="module")
def gpt_reference(distilgpt2):
    """The prompt with its likeliest continuation, and the logits at each position."""
    import torch
    from transformers import GPT2LMHeadModel

    model = GPT2LMHeadModel.from_pretrained(distilgpt2.REPOSITORY).eval()
    tokens = distilgpt2.load_tokenizer().encode(PROMPT).ids
    with torch.no_grad():
        for _ in range(NEW_TOKENS):
            tokens.append(model(torch.tensor([tokens])).logits[0, -1].argmax().item())
        return tokens, model(torch.tensor([tokens])).logits.numpy()


def test_resnet_matches_pytorch(device, resnet18, resnet_reference):
    images, expected = resnet_reference
    model = resnet18.ResNet18.pretrained(device)
    with nk.no_grad():
        for forward in (model, nk.compile(model)):
            assert_logits_match(forward(nk.tensor(images, device=device)), expected)


def test_gpt_matches_pytorch_with_and_without_its_cache(device, distilgpt2, gpt_reference):
    tokens, expected = gpt_reference
    model, start = distilgpt2.GPT2.pretrained(device), len(tokens) - NEW_TOKENS
    ids, positions = nk.tensor([tokens], device=device), nk.arange(len(tokens), device=device)
    cache = model.empty_cache(len(tokens))
    with nk.no_grad():
        assert_logits_match(model(ids), expected)
        for part in [slice(0, start), *(slice(k, k + 1) for k in range(start, len(tokens)))]:
            assert_logits_match(
                model.next_logits(ids[:, part], positions[part], cache), expected[:, part.stop - 1]
            )
    assert list(model.generate(tokens[:start], NEW_TOKENS)) == tokens[start:]


def test_the_resnet_example_sees_a_palace(capsys, resnet18):
    resnet18.main(["--device", "cpu"])
    assert "palace" in capsys.readouterr().out.partition("china.jpg")[2].partition("flower.jpg")[0]


def test_the_gpt_example_continues_its_prompt(capsys, distilgpt2, gpt_reference):
    distilgpt2.main([PROMPT, "--device", "cpu", "--tokens", str(NEW_TOKENS), "--temperature", "0"])
    assert distilgpt2.load_tokenizer().decode(gpt_reference[0]) in capsys.readouterr().out
