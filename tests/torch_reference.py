"""Runs one function or layer here and in PyTorch, and compares results and gradients."""

import inspect
import re

import numpy as np
import pytest

import neureka_py as nk
from neureka_py.base import trees

torch = pytest.importorskip("torch")
torch.set_num_threads(1)

TOLERANCES = {"float64": 1e-10, "float32": 5e-5, "float16": 3e-2}


class Fixed(np.ndarray):
    """Floats that need no gradient."""


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape)


def dtype_on(device):
    """The cpu is checked in float64, where a slip cannot hide. OpenCL runs what a GPU would."""
    return nk.float64 if nk.device(device).kind == "cpu" else nk.float32


def values_of(tensor):
    if isinstance(tensor, torch.Tensor):
        tensor = tensor.to_dense()
    return None if tensor is None else np.array(tensor.detach().numpy())


def assert_close(ours, theirs, name=""):
    assert_same({name: values_of(ours)}, {name: values_of(theirs)})


def assert_same(found, expected):
    """Two dicts of observations. Arrays agree as closely as our dtype allows."""
    assert list(found) == list(expected)
    for name, ours in found.items():
        theirs = expected[name]
        if not (isinstance(ours, np.ndarray) and isinstance(theirs, np.ndarray)):
            assert type(ours) is type(theirs) and ours == theirs, f"{name}: {ours} is not {theirs}"
            continue
        assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind), name
        tolerance = TOLERANCES.get(ours.dtype.name, 0)
        np.testing.assert_allclose(ours, theirs, tolerance, tolerance, err_msg=name)


def as_tensor(library, array, dtype, device="cpu"):
    """Arrays of float64 take `dtype`. PyTorch has no mixed dtypes, so there all floats do."""
    is_converted = array.dtype == np.float64 or (array.dtype.kind == "f" and library is torch)
    return library.tensor(np.array(array, dtype if is_converted else None), device=device)


def observe(library, function, args, kwargs, dtype=np.float64, device="cpu"):
    """All that a call shows: its results, the gradients, and what becomes of its arguments and its layer."""
    given, structure = trees.flatten((args, kwargs))
    leaves, inputs = {}, {}
    for x in (x for x in given if isinstance(x, np.ndarray) and id(x) not in leaves):
        leaves[id(x)] = as_tensor(library, x, dtype, device)
        inputs[id(x)] = leaves[id(x)].requires_grad_(x.dtype.kind == "f" and not isinstance(x, Fixed)).clone()
    args, kwargs = trees.unflatten(structure, [inputs.get(id(x), x) for x in given])
    results, structure = trees.flatten(function(*args, **kwargs))
    seen = {"structure": structure} | {f"result {k}": values_of(each) for k, each in enumerate(results)}
    results = [each for each in results if each is not None]
    assert library is torch or {each.device for each in results} == {nk.device(device)}
    # Rounded, so that both libraries start from the same errors in any dtype.
    errors = [np.round(normal(*each.shape, seed=k + 1) * 64) / 64 for k, each in enumerate(results)]
    terms = [
        (each * library.tensor(error, dtype=each.dtype, device=device)).sum()
        for each, error in zip(results, errors, strict=True)
        if each.requires_grad
    ]
    if terms:
        sum(terms).backward()
    seen |= {f"gradient {k}": values_of(each.grad) for k, each in enumerate(leaves.values())}
    if isinstance(function, library.nn.Module):
        seen |= {f"gradient of {name}": values_of(each.grad) for name, each in function.named_parameters()}
        seen |= {f"state {name}": values_of(each) for name, each in function.state_dict().items()}
    seen |= {f"argument {k}": values_of(each) for k, each in enumerate(inputs.values())}
    if nk.device(device).kind == "cpu":
        with library.no_grad():
            results[0][...] = 7
        seen |= {
            f"argument {k} after a write to the result": values_of(x) for k, x in enumerate(inputs.values())
        }
    return seen


def compare(ours, theirs, args, kwargs=None, device="cpu"):
    """Arrays become tensors. Floats given by position need a gradient, and those by keyword do not."""
    kwargs = {name: x.view(Fixed) if isinstance(x, np.ndarray) else x for name, x in (kwargs or {}).items()}
    found, expected = (
        observe(nk, ours, args, kwargs, dtype_on(device), device),
        observe(torch, theirs, args, kwargs),
    )
    assert_same(found, {name: expected[name] for name in found})


def disturbed(module):
    """Our module or PyTorch's, with a state that depends only on its layout, and that is nowhere 0 or 1."""
    library = torch if isinstance(module, torch.nn.Module) else nk
    with library.no_grad():
        for seed, (name, tensor) in enumerate(module.state_dict().items()):
            if values_of(tensor).dtype.kind == "f":
                values = np.round(normal(*tensor.shape, seed=seed) * 128) / 256
                values = np.abs(values) + 0.25 if name.endswith("_var") else values
                tensor[...] = library.tensor(values, dtype=tensor.dtype, device=tensor.device)
    return module


def twins(build, device="cpu"):
    """`build(nn)` here and in PyTorch, with the same parameters."""
    return disturbed(build(nk.nn).to(device, dtype_on(device))), disturbed(build(torch.nn).double())


def shared_names(ours, theirs):
    """The public functions and classes that both namespaces have."""
    names = {name for name in dir(ours) if not name.startswith("_") and hasattr(theirs, name)}
    return {name for name in names if callable(getattr(ours, name))} - {"Tensor"}


def parameters_of(function):
    """By name. Where PyTorch's code hides them, they are on the first lines of its docstring."""
    if isinstance(function, type) and issubclass(function, nk.nn.Module):
        own = parameters_of(function.__init__)
        if "kwargs" not in inspect.signature(function.__init__).parameters:
            return own
        return {key: each for base in function.__bases__ for key, each in parameters_of(base).items()} | own
    is_hidden = inspect.isbuiltin(function) or "args" in inspect.signature(function).parameters
    if is_hidden and (match := re.match(r"\s*\w+\((.*?)\)", function.__doc__ or "", re.DOTALL)):
        function = eval(f"lambda {' '.join(match[1].split())}: 0")
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each for each in parameters if each.name not in ("self", "args", "kwargs")}


def defaults_of(parameters):
    """Functions stand by their names."""
    defaults = {name: each.default for name, each in parameters.items() if each.default is not each.empty}
    return {name: getattr(default, "__name__", default) for name, default in defaults.items()}
