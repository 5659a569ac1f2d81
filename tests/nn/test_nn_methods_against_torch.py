"""The methods of modules and containers, the initialisers and the utilities, each beside PyTorch's.

A story takes a library, uses the names that it `covers`, and yields what it sees. Both have to yield the same.
"""

import copy
import inspect
import pickle
from collections import OrderedDict

import numpy as np
import pytest
from torch_reference import (
    assert_same,
    defaults_of,
    disturbed,
    normal,
    parameters_of,
    shared_names,
    torch,
    values_of,
)

import neureka_py as nk
from neureka_py.base import trees

STORIES = {}
LEFT_OUT = {"assign", "always_call", "generator", "memo", "cuda.device"}
"""PyTorch's parameters that are an error here."""
RENAMED = {"ParameterList.append", "ParameterList.extend", "ParameterDict.update", "Sequential.extend"}
"""These take their one argument by position, or by another name."""


def covers(names):
    def register(story):
        STORIES[story] = set(names.split())
        return story

    return register


def network(library):
    nn = library.nn

    class Network(nn.Module):
        def __init__(self):
            super().__init__()
            self.body = nn.Sequential(
                nn.Linear(3, 3), nn.BatchNorm1d(3), nn.ModuleDict({"inner": nn.PReLU()})
            )
            self.again, self.head = self.body[0], nn.Linear(3, 3, bias=False)
            self.head.weight = self.again.weight
            self.gain = nn.Parameter(library.ones(3))
            self.register_buffer("shift", library.zeros(3))

        def forward(self, x):
            return self.head(self.body[:2](x)) * self.gain + self.shift

    model = disturbed(Network().double())
    model.register_buffer("same_shift", model.shift, persistent=False)
    return model


def rows(library):
    return library.tensor(normal(4, 3))


def kinds(modules):
    return [type(each).__name__ for each in modules]


def gradients(module):
    return [each.grad for each in module.parameters()]


def refuses(error, action, *args, **kwargs):
    with pytest.raises(error):
        action(*args, **kwargs)


@covers(
    "parameters named_parameters buffers named_buffers modules named_modules children named_children apply"
)
def listing(library):
    model, visited = network(library), []
    for plain, named in ((model.parameters, model.named_parameters), (model.buffers, model.named_buffers)):
        yield list(plain()), list(plain(False)), list(plain(recurse=False))
        yield list(named()), list(named("top", False)), list(named("top", True, False))
        yield list(named(prefix="top", recurse=False)), list(named(remove_duplicate=False))
    yield kinds(model.modules()), kinds(model.modules(remove_duplicate=False)), kinds(model.children())
    yield list(dict(model.named_modules())), list(dict(model.named_children()))
    yield list(dict(model.named_modules(prefix="top", remove_duplicate=False)))
    yield model.apply(fn=visited.append) is model, kinds(visited)


@covers("get_submodule get_parameter get_buffer")
def finding(library):
    model = network(library)
    yield kinds(
        [model.get_submodule("body.2.inner"), model.get_submodule(target=""), model.get_submodule("again")]
    )
    yield model.get_parameter("head.weight"), model.get_buffer(target="body.1.running_var")
    for find, name in (
        (model.get_submodule, "gain"),
        (model.get_parameter, "shift"),
        (model.get_buffer, "gain"),
    ):
        refuses(AttributeError, find, name)


@covers("register_buffer register_parameter add_module Module Parameter")
def registering(library):
    nn, model = library.nn, library.nn.Module()

    def parts():
        return (
            list(dict(model.named_parameters())),
            list(dict(model.named_buffers())),
            list(model.state_dict()),
        )

    model.register_parameter(name="w", param=nn.Parameter(data=library.ones(2), requires_grad=False))
    model.register_parameter("absent", None)
    model.add_module(name="child", module=nn.Linear(1, 1))
    model.add_module("no_child", None)
    model.register_buffer(name="frozen", tensor=nn.Parameter(library.ones(2)))
    model.register_buffer("scratch", library.ones(2), False)
    model.register_buffer("later", None)
    yield parts(), model.w.requires_grad, nn.Parameter()
    model.later, model.scratch = library.ones(1), library.zeros(3)
    yield parts()
    refuses(TypeError, setattr, model, "later", np.ones(1))
    refuses(TypeError, setattr, model, "w", library.ones(2))
    model.scratch = nn.Parameter(library.ones(2))
    del model.later
    model.later, model.w = library.ones(1), None
    yield parts()


@covers("train eval requires_grad_ zero_grad forward")
def training(library):
    model = network(library)
    for switch in (model.eval, model.train, lambda: model.train(mode=False), lambda: model.train(True)):
        yield switch() is model, [each.training for each in model.modules()], model.forward(rows(library))
    refuses(ValueError, model.train, 0)
    refuses(NotImplementedError, library.nn.Module())
    for clear in (
        lambda: model.zero_grad(False),
        lambda: model.zero_grad(set_to_none=False),
        model.zero_grad,
    ):
        model(rows(library)).square().sum().backward()
        yield gradients(model)
        clear()
        yield gradients(model)
    for wanted in ((False,), ()):
        yield [each.requires_grad for each in model.requires_grad_(*wanted).parameters()]


@covers("to cpu half float double")
def converting(library):
    model = network(library)
    model(rows(library)).square().sum().backward()
    for convert in (
        model.cpu,
        model.float,
        model.double,
        lambda: model.to(library.float32),
        lambda: model.to("cpu", library.float64, True),
        lambda: model.to(library.ones(1)),
        lambda: model.to(dtype=library.float16, device="cpu", non_blocking=True),
        model.half,
    ):
        yield convert() is model, model.head.weight is model.again.weight
        tensors = [*model.state_dict().values(), model.gain.grad]
        yield [values_of(each).dtype for each in tensors], tensors
    refuses(TypeError, model.to, library.int32)


@covers("state_dict load_state_dict")
def saving(library):
    model = network(library)
    state = dict(model.state_dict())
    yield state, dict(model.state_dict(prefix="top.")), list(model.state_dict(destination={"first": 0}))
    yield [each.requires_grad for each in (*state.values(), *model.state_dict(keep_vars=True).values())]
    yield (
        tuple(model.load_state_dict({name: x.float() * 2 if x.ndim else x for name, x in state.items()})),
        state,
    )
    partial = {"gain": library.zeros(3), "other": library.zeros(1)}
    yield (
        tuple(model.load_state_dict(partial, False)),
        tuple(model.load_state_dict(state_dict=partial, strict=False)),
    )
    yield state
    refuses(RuntimeError, model.load_state_dict, partial)
    refuses(RuntimeError, model.load_state_dict, {"gain": library.zeros(1)}, strict=False)


@covers("")
def saving_what_a_child_adds(library):
    class Counter(library.nn.Module):
        count = 3

        def get_extra_state(self):
            return {"count": self.count}

        def set_extra_state(self, state):
            self.count = state["count"]

    class Forgetful(library.nn.Linear):
        def state_dict(self, *, prefix, **options):
            state = super().state_dict(prefix=prefix, **options)
            del state[prefix + "weight"]
            return state

    model = library.nn.Sequential(Counter(), Forgetful(1, 1, bias=False))
    yield dict(model.state_dict())
    yield tuple(model.load_state_dict({"0._extra_state": {"count": 5}}, strict=False)), model[0].count
    yield sorted(model.load_state_dict({}, strict=False).missing_keys)


@covers("register_forward_hook register_forward_pre_hook")
def hooking(library):
    class Scale(library.nn.Module):
        def forward(self, x, by=1):
            return x * by

    layer = Scale()
    before, after = layer.register_forward_pre_hook, layer.register_forward_hook
    handles = [
        before(hook=lambda module, args: args[0] + 1),
        before(lambda module, args: (args[0] * 2,), prepend=True),
        before(lambda module, args, kwargs: (args, {"by": kwargs["by"] + 1}), with_kwargs=True),
        before(lambda module, args, kwargs: None, with_kwargs=True),
        after(hook=lambda module, args, output: output + args[0]),
        after(lambda module, args, output: output * 3, prepend=True),
        after(lambda module, args, kwargs, output: output - kwargs["by"], with_kwargs=True),
        after(lambda module, args, output: None),
    ]
    for handle in handles:
        yield layer(5, by=7), copy.deepcopy(layer)(5, by=7)
        handle.remove()
    with after(lambda module, args, output: 0):
        yield layer(5)
    yield layer(5)


@covers("extra_repr")
def printing(library):
    yield repr(library.nn.Sequential(library.nn.Linear(2, 3), library.nn.Dropout(0.1)))


@covers("Sequential ModuleList append extend insert pop")
def lists_of_modules(library):
    nn = library.nn
    for make in (lambda *parts: nn.ModuleList(modules=parts), nn.Sequential):
        parts = make(nn.ReLU(), nn.PReLU())
        yield kinds(parts.append(module=nn.Tanh())), kinds(parts.extend(make(nn.ELU(), nn.SELU())))
        parts.insert(index=1, module=nn.GELU())
        parts[-1] = nn.SiLU()
        parts += make(nn.Sigmoid())
        yield len(parts), kinds(parts), kinds(parts[1:5:2]), kinds([parts[-2]]), list(parts[1:].state_dict())
        yield (
            kinds([parts.pop(0), parts.pop(key=-1)]),
            kinds(parts.pop(slice(3, 4))),
            kinds(parts + make(nn.GLU())),
        )
        del parts[0]
        yield kinds(parts), list(parts.state_dict()), parts[0] in parts, bool(make())
        refuses(IndexError, parts.__getitem__, 9)
    named = disturbed(nn.Sequential(OrderedDict(b=nn.Linear(3, 3), a=nn.Tanh())).double())
    yield list(dict(named.append(named.b).named_modules(remove_duplicate=False))), named(rows(library))
    yield nn.Sequential()(rows(library))


@covers("ModuleDict ParameterDict ParameterList keys values items update clear get")
def dicts_and_parameters(library):
    nn = library.nn
    for kind, make in ((nn.ModuleDict, nn.PReLU), (nn.ParameterDict, lambda: nn.Parameter(library.ones(1)))):
        parts = kind(OrderedDict(b=make(), a=make()))
        parts.update([("d", make())])
        parts.update(kind({"c": make()}))
        parts["b"] = make()
        yield list(parts), list(parts.keys()), kinds(parts.values()), list(dict(parts.items())), len(parts)
        del parts["a"]
        yield kinds([parts.pop(key="d")]), "c" in parts, "a" in parts, list(parts.state_dict())
        parts.clear()
        yield list(parts.state_dict())
    parts = nn.ParameterDict(parameters={"w": library.ones(1)})
    yield parts.get("w"), parts.get("v"), parts.get(key="v", default=3), parts["w"].requires_grad
    parts = nn.ParameterList(values=[library.ones(1)]).append(library.zeros(2)).extend([library.ones(3)])
    parts[0] = library.zeros(4)
    yield list(parts), list(parts[1:]), kinds(parts), dict(parts.state_dict())


@covers("reset_parameters reset_running_stats flatten_parameters")
def resetting(library):
    nn = library.nn
    for layer in (nn.BatchNorm1d(3), nn.LayerNorm(3), nn.RMSNorm(3), nn.GroupNorm(1, 3), nn.PReLU(3, 0.1)):
        disturbed(layer.double())(rows(library))
        for reset in (getattr(layer, "reset_running_stats", layer.train), layer.reset_parameters):
            reset()
            yield dict(layer.state_dict())
    for layer in (nn.Linear(9, 9), nn.Conv1d(3, 3, 3), nn.GRU(9, 9), nn.Embedding(2, 9, 0)):
        before = values_of(next(layer.parameters()))
        layer.reset_parameters()
        yield values_of(next(layer.parameters())) == before
    yield nn.LSTM(1, 1).flatten_parameters()


@covers("from_pretrained generate_square_subsequent_mask")
def class_methods(library):
    nn = library.nn
    for args, kwargs in (
        ((), {}),
        ((False, 1, 0.7, 1.0, True, False), {}),
        (
            (),
            {
                "freeze": False,
                "padding_idx": -1,
                "max_norm": 0.7,
                "norm_type": 3.0,
                "scale_grad_by_freq": True,
            },
        ),
    ):
        table = rows(library)
        layer = nn.Embedding.from_pretrained(table, *args, **kwargs)
        found = layer(library.tensor([0, 1, 3, 0]))
        if found.requires_grad:
            found.square().sum().backward()
        yield found, table, layer.weight.grad
    for mask in (
        nn.Transformer.generate_square_subsequent_mask(sz=3),
        nn.Transformer.generate_square_subsequent_mask(2, "cpu", library.float64),
    ):
        yield mask, values_of(mask).dtype


@covers("clip_grad_norm_ clip_grad_value_")
def clipping(library):
    by_norm, by_value = library.nn.utils.clip_grad_norm_, library.nn.utils.clip_grad_value_
    model = network(library)
    for clip in (
        *(lambda each, p=p: by_norm(each, 0.1, p) for p in (2, 1, 0.5, "inf")),
        lambda each: by_norm(each, 1e3, 2.0, True, False),
        lambda each: by_norm(
            parameters=model.gain, max_norm=0, norm_type=3, error_if_nonfinite=True, foreach=True
        ),
        lambda each: by_value(each, 0.3, False),
        lambda each: by_value(parameters=model.gain, clip_value=0.1, foreach=True),
    ):
        model.zero_grad()
        model.eval()(rows(library)).square().sum().backward()
        yield clip(model.parameters()), gradients(model)
    model.gain.grad[0] = np.inf
    refuses(RuntimeError, by_norm, model.parameters(), 1.0, error_if_nonfinite=True)
    yield (
        by_norm(model.parameters(), 1.0),
        gradients(model),
        by_norm(list(network(library).parameters()), 1.0),
    )


@covers("calculate_gain constant_ ones_ zeros_ eye_")
def fixed_initial_values(library):
    init = library.nn.init
    for name in (
        "linear",
        "conv1d",
        "conv3d",
        "conv_transpose2d",
        "sigmoid",
        "tanh",
        "relu",
        "selu",
        "leaky_relu",
    ):
        yield np.array([init.calculate_gain(name), init.calculate_gain(nonlinearity=name, param=0.3)], float)
    refuses(ValueError, init.calculate_gain, "gelu")
    for fill in (init.ones_, init.zeros_, init.eye_, lambda tensor: init.constant_(tensor, val=0.1)):
        weight = library.nn.Parameter(rows(library))
        yield fill(tensor=weight) is weight, weight, weight.requires_grad


@covers("")
def copying(library):
    model = network(library)
    model.gain.is_exempt = True
    model.head.weight.requires_grad = False
    other = copy.deepcopy(model.eval())
    yield dict(other.state_dict()), [each.requires_grad for each in other.parameters()], other.training
    yield (
        other.again is other.body[0],
        other.head.weight is other.again.weight,
        other.shift is other.same_shift,
    )
    yield pickle.loads(pickle.dumps(model.gain)).is_exempt


def seen_in(library, story):
    seen = {}
    for step, sight in enumerate(story(library)):
        leaves, seen[f"step {step}"] = trees.flatten(sight)
        for k, x in enumerate(leaves):
            seen[f"step {step}, item {k}"] = values_of(x) if isinstance(x, library.Tensor) else x
    return seen


@pytest.mark.parametrize("story", STORIES)
def test_both_tell_the_same(story):
    assert_same(seen_in(nk, story), seen_in(torch, story))


def test_a_file_that_stores_tied_weights_once_loads_whole(tmp_path, device):
    from safetensors.torch import save_model

    theirs, ours, path = network(torch), network(nk).to(device), str(tmp_path / "tied.safetensors")
    save_model(theirs, path)
    ours.load_state_dict({name: 0 * x for name, x in ours.state_dict().items()})
    stored = nk.load(path)
    assert len(stored) == len(ours.state_dict()) - 3
    assert ours.load_state_dict(stored) == ([], [])
    assert_same(*({name: values_of(x) for name, x in each.state_dict().items()} for each in (ours, theirs)))


DRAWS = {
    "uniform_": {"a": -1, "b": 3},
    "normal_": {"mean": 1, "std": 2},
    "trunc_normal_": {"mean": 0.5, "std": 0.4, "a": -0.1, "b": 0.7},
    "xavier_uniform_": {"gain": 2},
    "xavier_normal_": {"gain": 2},
    "kaiming_uniform_": {"a": 0.8, "mode": "fan_out", "nonlinearity": "selu"},
    "kaiming_normal_": {"a": 0.8, "mode": "fan_out", "nonlinearity": "selu"},
    "orthogonal_": {"gain": 3},
}


@pytest.mark.parametrize("name", DRAWS)
def test_initialisers_draw_from_the_same_distribution(name):
    settings = DRAWS[name]
    assert settings.keys() == defaults_of(parameters_of(getattr(torch.nn.init, name))).keys() - LEFT_OUT
    for args, kwargs in [((), {}), (settings.values(), {}), *(((), {key: x}) for key, x in settings.items())]:
        quantiles = []
        for library in (nk, torch):
            library.manual_seed(0)
            weight = library.nn.Parameter(library.zeros(64, 32, 3, 3, dtype=library.float64))
            assert getattr(library.nn.init, name)(weight, *args, **kwargs) is weight
            values = values_of(weight)
            assert (values != values.astype(np.float32)).mean() > 0.99
            quantiles.append(np.quantile(values, [0.05, 0.3, 0.5, 0.7, 0.95]))
        np.testing.assert_allclose(*quantiles, atol=0.03 * np.ptp(quantiles[1]))


def shared_callables():
    """By name, ours and PyTorch's. A method of Module is listed once, and a layer's forward elsewhere."""
    pairs = {}
    for ours, theirs in (
        (nk.nn.init, torch.nn.init),
        (nk.nn.utils, torch.nn.utils),
        (nk.nn.Module, torch.nn.Module),
    ):
        pairs |= {name: (getattr(ours, name), getattr(theirs, name)) for name in shared_names(ours, theirs)}
    for kind in shared_names(nk.nn, torch.nn) - {"Parameter"}:
        ours, theirs = getattr(nk.nn, kind), getattr(torch.nn, kind)
        for name in shared_names(ours, theirs) - set(dir(nk.nn.Module)):
            pairs[f"{kind}.{name}"] = getattr(ours, name), getattr(theirs, name)
    return pairs


def test_every_shared_name_has_a_story():
    covered = set(DRAWS).union(*STORIES.values())
    assert {name.split(".")[-1] for name in shared_callables()} - covered == {"cuda"}  # It needs a GPU.


def test_parameters_and_defaults_are_the_same_or_left_out():
    for name, pair in shared_callables().items():
        ours, theirs = (dict(inspect.signature(each).parameters) for each in pair)
        if name in RENAMED or name in ("to", "forward"):  # PyTorch's last two take *args.
            continue
        left_out = [key for key in theirs if key in LEFT_OUT or f"{name}.{key}" in LEFT_OUT]
        assert list(ours) == [key for key in theirs if key not in (*left_out, "args")], name
        assert defaults_of(ours) == {
            key: x for key, x in defaults_of(theirs).items() if key not in left_out
        }, name
        by_position = [key for key, each in ours.items() if each.kind != each.KEYWORD_ONLY]
        assert by_position == list(theirs)[: len(by_position)], name
