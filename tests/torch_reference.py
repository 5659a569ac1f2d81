"""Runs one function or layer here and in PyTorch, and compares results and gradients."""

import numpy as np
import pytest

import neureka_py as nk
from neureka_py.tensors import trees

torch = pytest.importorskip("torch")
torch.set_num_threads(1)


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape)


def dtype_on(device):
    """The cpu is checked in float64, where a slip cannot hide. OpenCL runs what a GPU would."""
    return nk.float64 if nk.device(device).kind == "cpu" else nk.float32


def assert_close(ours, theirs, name=""):
    expected = theirs.detach().numpy()
    assert ours.shape == expected.shape, name
    assert ours.dtype.kind == expected.dtype.kind, name
    tolerance = 1e-10 if ours.dtype == nk.float64 else 5e-5
    np.testing.assert_allclose(ours.numpy(), expected, tolerance, tolerance, err_msg=name)


def compare(ours, theirs, args, kwargs=None, device="cpu"):
    """Arrays become tensors. Floats given by position need a gradient, and those by keyword do not."""
    pairs = {}

    def converted(tree, needs_gradient):
        leaves, structure = trees.flatten(tree)
        for x in leaves:
            if isinstance(x, np.ndarray) and id(x) not in pairs:
                is_float = x.dtype.kind == "f"
                tracked = is_float and needs_gradient
                pairs[id(x)] = (
                    nk.tensor(x, dtype_on(device) if is_float else None, device, requires_grad=tracked),
                    torch.tensor(x, requires_grad=tracked),
                )
        return [
            trees.unflatten(structure, [pairs.get(id(x), (x, x))[side] for x in leaves]) for side in (0, 1)
        ]

    our_args, their_args = converted(args, True)
    our_kwargs, their_kwargs = converted(kwargs or {}, False)
    found, structure = trees.flatten(ours(*our_args, **our_kwargs))
    expected, their_structure = trees.flatten(theirs(*their_args, **their_kwargs))
    assert structure == their_structure
    our_total = their_total = 0
    for number, (result, reference) in enumerate(zip(found, expected, strict=True)):
        if reference is None:
            assert result is None
            continue
        assert result.device is nk.device(device)
        assert_close(result, reference, f"result {number}")
        if reference.requires_grad:
            error = normal(*result.shape, seed=number + 1)
            our_total = our_total + (result * nk.tensor(error, result.dtype, device)).sum()
            their_total = their_total + (reference * torch.tensor(error)).sum()
    if isinstance(their_total, torch.Tensor):
        our_total.backward()
        their_total.backward()
    for number, (x, reference) in enumerate(pairs.values()):
        if reference.grad is not None:
            assert_close(x.grad, reference.grad, f"gradient {number}")


def twins(build, device="cpu"):
    """`build(nn)` here and in PyTorch, with the same disturbed parameters."""
    torch.manual_seed(0)
    ours, theirs = build(nk.nn).to(device, dtype_on(device)), build(torch.nn).double()
    with torch.no_grad():
        for parameter in theirs.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    assert list(ours.state_dict()) == list(theirs.state_dict())
    ours.load_state_dict(theirs.state_dict())
    return ours, theirs


def compare_layers(ours, theirs, args, kwargs=None, device="cpu"):
    compare(ours, theirs, args, kwargs, device)
    for (name, parameter), reference in zip(ours.named_parameters(), theirs.parameters(), strict=True):
        assert_close(parameter.grad, reference.grad, f"gradient of {name}")
    for name, reference in theirs.state_dict().items():
        assert_close(ours.state_dict()[name], reference, name)
