"""Every layer and function that PyTorch also has, called beside it in each form that its signature allows."""

import functools
import re
from typing import NamedTuple

import numpy as np
import pytest
from nn_forms import FUNCTIONS, LAYERS, OTHERS, Made
from torch_reference import (
    as_tensor,
    assert_same,
    defaults_of,
    disturbed,
    observe,
    parameters_of,
    shared_names,
    torch,
    values_of,
)

import neureka_py as nk
from neureka_py import nn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

LEFT_OUT = {"size_average", "reduce", "min_value", "max_value", "_stacklevel"}
"""Deprecated and private parameters, which are an error here. Those after them go by keyword only."""
EXCEPTIONS = {
    # All other forms must agree, and these must not. Both the name and the form are regular expressions.
    "an error only here": [
        ("gelu|sigmoid|logsigmoid|tanh|softsign|RMSNorm", "all by keyword"),
        ("[Ee]mbedding", "sparse .*"),
        ("(?i)adaptive_?max.*", "return_indices .*"),
        ("(mse|l1|huber)_loss", "weight .*"),
        ("pad", "pad 3"),  # Cropping, in another mode than "constant".
        ("normalize", "out by position"),
        ("LSTM", "(proj_size|device|dtype) by position"),
        ("Unflatten|BatchNorm.d", "empty( in eval)?"),
    ],
    "an error only in PyTorch": [
        ("binary_cross_entropy|BCELoss", "(.* with )?(-inf|all -inf|inf|nan)"),  # NaN here.
    ],
    "other values": [
        ("(?i)dropout.*", "-inf|all -inf|inf|nan"),  # PyTorch multiplies them by 0.
        ("rms_norm|RMSNorm", "-inf|inf"),  # The whole row is NaN, where PyTorch leaves zeros.
        ("cosine_similarity", "eps .*"),  # Below eps, PyTorch's gradient is not the slope of its result.
        ("binary_cross_entropy|BCELoss", "(.* with )?(ties|zeros)"),  # PyTorch rounds its 1e-12 to float32.
    ],
}
NO_EFFECT = {"device", "enable_nested_tensor", "mask_check"}
NO_EFFECT |= {
    "is_causal",
    "src_is_causal",
    "tgt_is_causal",
    "memory_is_causal",
}  # Hints about a layer's mask.
BATCHED = {"input", "target", "tensor", "x", "x1", "x2", "query", "key", "value", "src", "tgt", "memory"}


class Form(NamedTuple):
    label: str
    values: dict
    last_by_position: str | None = None
    """By default the last that is required, and "" for none."""
    dtype: str = "float64"
    training: bool = True
    varies: str = ""
    """The optional parameter whose effect this form has to show."""


@functools.cache
def signatures(library, name):
    """Of a function, or of a layer's constructor and its forward."""
    if name in FUNCTIONS:
        return [parameters_of(getattr(library.nn.functional, name))]
    return [parameters_of(getattr(library.nn, name)), parameters_of(getattr(library.nn, name).forward)]


WITH_TENSORS = [name for name in LAYERS if "device" in signatures(torch, name)[0]]


def cases_of(name):
    return [FUNCTIONS[name]] if name in FUNCTIONS else LAYERS[name]


def least_form(name):
    return Form("least", {key: value for case in cases_of(name) for key, value in case.least.items()})


def varied_forms(name, least):
    """Each parameter at each of its other values, and at the first of them by position too."""
    for signature, case in zip(signatures(torch, name), cases_of(name), strict=True):
        for key, parameter in signature.items():
            is_optional = parameter.default is not parameter.empty
            for k, value in enumerate(
                case.others[key] if key in case.others else OTHERS[key] if is_optional else ()
            ):
                values = least | (value if isinstance(value, dict) else {key: value})
                yield Form(f"{key} {k}", values, varies=key if is_optional and not k else "")
                if is_optional and not k and parameter.kind != parameter.KEYWORD_ONLY:
                    yield Form(f"{key} by position", values, key)


def edge_forms(name, form, key):
    x, prefix = form.values[key], form.varies and f"{form.varies} with "
    some = np.arange(x.size).reshape(x.shape) % 7 == 1
    edges = {"ties": x.round(), "zeros": 0 * x, "all -inf": np.full_like(x, -np.inf)}
    edges |= {str(value): np.where(some, value, x) for value in (-np.inf, np.inf, np.nan)}
    if name in WITH_TENSORS or sum(getattr(each, "dtype", 0) == x.dtype for each in form.values.values()) > 1:
        edges["float32 among float64"] = x.astype(np.float32)
    return [Form(prefix + label, form.values | {key: edge}) for label, edge in edges.items()]


def forms_of(name):
    least = least_form(name)
    varied = list(varied_forms(name, least.values))
    forms = [least, least._replace(label="all by keyword", last_by_position=""), *varied]
    forms += [least._replace(label=dtype, dtype=dtype) for dtype in ("float32", "float16")]
    for label, index in (("empty", slice(0)), ("unbatched", 0), ("a batch of one", slice(1))):
        part = (*[slice(None)] * cases_of(name)[-1].batch_axis, index, ...)
        forms.append(Form(label, {key: x[part] if key in BATCHED else x for key, x in least.values.items()}))
    if name in LAYERS:
        has_modes = re.match("Dropout|BatchNorm", name)
        chosen = [least, *(form for form in varied if has_modes or form.varies == "dropout")]
        forms += [Form(f"{form.label} in eval", form.values, training=False) for form in chosen]
    first = next(iter(signatures(torch, name)[-1]))
    if least.values[first].dtype.kind == "f":
        # These treat ties and infinities apart, so each of their settings meets them.
        is_delicate = re.search("max_pool|loss|entropy|kl_div", name)
        for form in [least, *(form for form in varied if is_delicate and form.varies)]:
            forms += edge_forms(name, form, first)
    return forms


def spelled(library, signature, form):
    """The args and kwargs of one call."""
    keys = list(signature)
    values = {
        key: x.make(library) if isinstance(x, Made) else x for key, x in form.values.items() if key in keys
    }
    if form.last_by_position in keys:
        keys = keys[: keys.index(form.last_by_position) + 1]
    else:
        keys = [key for key in keys if key not in defaults_of(signature) and form.last_by_position != ""]
    args = [values.pop(key) if key in values else signature[key].default for key in keys]
    return [library.nn.functional.relu if x is torch.nn.functional.relu else x for x in args], values


def built(library, name, form):
    def converted(x):
        return as_tensor(library, x, form.dtype) if isinstance(x, np.ndarray) else x

    args, kwargs = spelled(library, signatures(torch, name)[0], form)
    return getattr(library.nn, name)(
        *map(converted, args), **{key: converted(x) for key, x in kwargs.items()}
    )


def layout_of(module):
    state = {key: (values_of(x), x.requires_grad) for key, x in module.state_dict(keep_vars=True).items()}
    return {
        "layout": [(key, x.shape, x.dtype, is_trained) for key, (x, is_trained) in state.items()],
        "modules": [key for key, _ in module.named_modules()],
        "buffers": [key for key, _ in module.named_buffers()],
    }


def outcome(library, name, form):
    """What is observed, or the error. One of ours has to be our own, or Python's about the arguments."""
    try:
        if name in FUNCTIONS:
            function, seen = getattr(library.nn.functional, name), {}
        else:
            function = built(library, name, form)
            seen = layout_of(function)
            function.to(getattr(library, form.dtype)).train(form.training)
            if not (name.endswith(("Loss", "PReLU")) or "_weight" in form.values):  # These take their state.
                disturbed(function)
        seen |= observe(library, function, *spelled(library, signatures(torch, name)[-1], form), form.dtype)
    except Exception as error:
        is_clear = isinstance(error, nk.NeurekaError) or (
            type(error) is TypeError and "argument" in str(error)
        )
        if library is nk and not is_clear:
            raise
        return error
    return seen | {
        "dtypes": [x.dtype for key, x in seen.items() if key.startswith("result") and x is not None]
    }


def difference(found, expected):
    if np.isnan(expected["result 0"]).any():
        # Nothing follows from NaN, so it only matters that the result shows it, and is right elsewhere.
        ours, theirs = found["result 0"], expected["result 0"]
        found, expected = {"": np.where(np.isinf(ours) & np.isnan(theirs), np.nan, ours)}, {"": theirs}
    try:
        assert_same(found, expected)
    except AssertionError as error:
        return " ".join(str(error).split())[:400] or "the names differ"
    return None


def is_left_out(name, form):
    last = form.last_by_position
    before = [
        key for keys in map(list, signatures(torch, name)) if last in keys for key in keys[: keys.index(last)]
    ]
    return bool(LEFT_OUT & {*form.values, *before})


def disagreements(name):
    """For each kind of disagreement, the forms that have it."""
    kinds = {kind: {} for kind in EXCEPTIONS}
    for form in forms_of(name):
        found = outcome(nk, name, form)
        if is_left_out(name, form):
            assert isinstance(found, TypeError), form.label
            continue
        expected = outcome(torch, name, form)
        if isinstance(expected, Exception):
            assert not form.varies and form.label != "least", f"{form.label} is no valid case: {expected}"
            # A TypeError is about the spelling, where we may be more lenient.
            if not isinstance(found, Exception) and not isinstance(expected, TypeError):
                kinds["an error only in PyTorch"][form.label] = expected
        elif isinstance(found, Exception):
            kinds["an error only here"][form.label] = found
        elif fault := difference(found, expected):
            kinds["other values"][form.label] = fault
        elif form.varies and form.varies not in NO_EFFECT:
            rest = {key: x for key, x in form.values.items() if key != form.varies}
            without = outcome(torch, name, form._replace(values=least_form(name).values | rest))
            assert isinstance(without, Exception) or difference(expected, without), (
                f"{form.label} changes nothing"
            )
    return kinds


@pytest.mark.parametrize("name", [*FUNCTIONS, *LAYERS])
def test_each_form_agrees_unless_it_is_listed(name):
    for kind, faults in disagreements(name).items():
        patterns = [forms for names, forms in EXCEPTIONS[kind] if re.fullmatch(names, name)]
        listed = {
            form.label
            for form in forms_of(name)
            if not is_left_out(name, form) and any(re.fullmatch(each, form.label) for each in patterns)
        }
        unlisted = [f"{label}: {kind}: {fault}" for label, fault in faults.items() if label not in listed]
        assert not unlisted, "\n".join(["", *unlisted])
        assert listed <= faults.keys(), f"no longer {kind}: {listed - faults.keys()}"


def test_every_shared_name_has_a_case():
    assert shared_names(nn.functional, torch.nn.functional) == FUNCTIONS.keys()
    # test_nn_methods_against_torch has these.
    holders = {
        "Module",
        "Parameter",
        "Sequential",
        "ModuleList",
        "ModuleDict",
        "ParameterList",
        "ParameterDict",
    }
    assert shared_names(nn, torch.nn) - holders == LAYERS.keys()


@pytest.mark.parametrize("name", [*FUNCTIONS, *LAYERS])
def test_defaults_are_the_same(name):
    for ours, theirs in zip(signatures(nk, name), signatures(torch, name), strict=True):
        ours = {key.replace("axis", "dim"): default for key, default in defaults_of(ours).items()}
        for key, default in defaults_of(theirs).items():
            if key in ours:
                assert ours[key] == default, key
            else:  # Every operation takes `out`, and EXCEPTIONS says where the other two are missing.
                assert key in {*LEFT_OUT, "out", "weight", "return_indices"}


@pytest.mark.parametrize("name", WITH_TENSORS)
def test_a_layer_is_made_on_its_device(name, opencl):
    form = least_form(name)
    layer = built(nk, name, form._replace(values=form.values | {"device": opencl}))
    assert {each.device for each in layer.state_dict().values()} == {opencl}


@pytest.mark.parametrize("name", WITH_TENSORS)
def test_a_layer_is_made_in_the_default_dtype(name):
    layouts = []
    for library in (nk, torch):
        library.set_default_dtype(library.float64)
        try:
            layouts.append(layout_of(built(library, name, least_form(name))))
        finally:
            library.set_default_dtype(library.float32)
    assert layouts[0] == layouts[1]
