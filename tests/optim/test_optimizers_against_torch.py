"""Every name that `optim` shares with PyTorch, called in the same ways on both sides, eagerly and compiled.

A program takes a `Side` and notes what it sees. The two lists of notes must agree.
"""

import copy
import inspect
import pickle
from functools import partial

import numpy as np
import pytest
from torch_reference import torch

import neureka_py as nk
from neureka_py.base import trees

# PyTorch warns about some of these orders of calls, and then carries them out.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# For each parameter of PyTorch's signatures, a value other than the default.
VALUES = {
    "lr": 0.05,
    "momentum": 0.8,
    "dampening": 0.3,
    "weight_decay": 0.2,
    "nesterov": True,
    "maximize": True,
    "betas": (0.7, 0.9),
    "eps": 0.01,
    "amsgrad": True,
    "decoupled_weight_decay": True,
    "lr_decay": 0.1,
    "initial_accumulator_value": 0.5,
    "alpha": 0.6,
    "centered": True,
    "foreach": True,
    "fused": True,
    "capturable": True,
    "differentiable": True,
    "step_size": 2,
    "gamma": 0.5,
    "T_max": 3,
    "eta_min": 0.004,
    "lr_lambda": lambda epoch: 0.5 + 0.1 * epoch,
    "last_epoch": 2,
}
# What a parameter needs beside it to have an effect.
COMPANIONS = {
    "dampening": ["momentum"],
    "nesterov": ["momentum"],
    "amsgrad": ["betas"],
    "decoupled_weight_decay": ["weight_decay"],
}
# The settings with which each is taken through every order of calls.
OPTIMIZERS = {
    "SGD": ["lr", "momentum", "dampening", "weight_decay"],
    "Adagrad": ["lr", "lr_decay", "initial_accumulator_value"],
    "RMSprop": ["lr", "momentum", "centered"],
    "Adam": ["lr", "betas", "weight_decay", "amsgrad"],
    "AdamW": ["lr"],
    "Optimizer": ["lr"],
}
SCHEDULES = {
    "StepLR": ["step_size", "gamma"],
    "CosineAnnealingLR": ["T_max", "eta_min"],
    "LambdaLR": ["lr_lambda"],
    "LRScheduler": [],
}
both_modes = pytest.mark.parametrize("mode", ["eager", "compiled"])


def options(names):
    return {name: VALUES[name] for name in names}


def subclasses(library):
    """The two base classes, extended in PyTorch's way."""

    class Averaged(library.optim.Optimizer):
        def __init__(self, params, lr):
            super().__init__(params, {"lr": lr, "power": -0.5, "alpha": 2})

        def step(self, closure=None):
            loss = closure and closure()
            with library.no_grad():
                for group in self.param_groups:
                    for p in [p for p in group["params"] if p.grad is not None]:
                        state = self.state[p]
                        if len(state) == 0:
                            state["step"], state["total"] = 0, library.zeros_like(p)
                        state["step"] += 1
                        state["total"] += p.grad
                        p -= group["lr"] * state["step"] ** group["power"] * state["total"] / group["alpha"]
            return loss

    class WarmUp(library.optim.lr_scheduler.LRScheduler):
        def get_lr(self):
            groups = self.optimizer.param_groups
            return [
                g["lr"] / 2 + base * self.last_epoch / 9
                for g, base in zip(groups, self.base_lrs, strict=True)
            ]

    return {"Optimizer": Averaged, "LRScheduler": WarmUp}


class Side:
    """Three weights in one library, and what a program has noted."""

    def __init__(self, library, mode="eager"):
        self.library, self.notes = library, []
        self.compile = nk.compile if mode == "compiled" else partial
        self.weights = [library.tensor(np.linspace(k - 1, 2, 3), requires_grad=True) for k in range(3)]
        self.classes = vars(library.optim) | vars(library.optim.lr_scheduler) | subclasses(library)

    def optimizer(self, name, params=None):
        groups = [{"params": self.weights[:2]}, {"params": self.weights[2], "lr": 0.02}]
        return self.classes[name](params or groups, **options(OPTIMIZERS[name]))

    def schedule(self, name, optimizer, **more):
        return self.classes[name](optimizer, **options(SCHEDULES[name]) | more)

    def backward(self, used=(0, 1, 2)):
        loss = sum((self.weights[k].sin() * self.weights[k]).sum() for k in used)
        loss.backward()
        return loss.detach()

    def trainer(self, optimizer, *schedules):
        """A function that takes some steps. It is compiled once, so whatever changes later must reach it."""

        @self.compile
        def step(used):
            optimizer.zero_grad()
            self.backward(used)
            optimizer.step()
            for schedule in schedules:
                schedule.step()

        def train(steps=3, used=(0, 1, 2)):
            for _ in range(steps):
                step(used)
                rates = [group["lr"] for group in optimizer.param_groups]
                self.note(self.weights, rates, [(each.get_last_lr(), each.last_epoch) for each in schedules])

        return train

    def note(self, *values):
        self.notes += [np.array(x.tolist() if hasattr(x, "tolist") else x) for x in trees.flatten(values)[0]]

    def adopted(self, state):
        """A copy of a state from either library, with this one's tensors."""
        leaves, structure = trees.flatten(state)
        return trees.unflatten(
            structure, [self.library.tensor(x.numpy()) if hasattr(x, "numpy") else x for x in leaves]
        )


def assert_same(ours, theirs):
    assert theirs.notes
    for found, expected in zip(ours.notes, theirs.notes, strict=True):
        np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-14)


def assert_agrees(program, mode, *args):
    ours, theirs = Side(nk, mode), Side(torch)
    program(theirs, *args)
    program(ours, *args)
    assert_same(ours, theirs)


def public(namespace):
    return {name for name in dir(namespace) if not name.startswith("_")}


def shared(ours, theirs):
    return {name for name in public(ours) & public(theirs) if not inspect.ismodule(getattr(ours, name))}


def parameters(function):
    return [(each.name, each.kind, each.default) for each in inspect.signature(function).parameters.values()]


def test_every_shared_name_has_cases():
    assert shared(nk.optim, torch.optim) == set(OPTIMIZERS)
    assert set(nk.optim.lr_scheduler.__all__) & public(torch.optim.lr_scheduler) == set(SCHEDULES)
    defined = inspect.getmembers(nk.optim.lr_scheduler, inspect.isclass)
    assert {
        name for name, each in defined if each.__module__.endswith("lr_scheduler") and name[0] != "_"
    } == set(nk.optim.lr_scheduler.__all__)


@pytest.mark.parametrize("name", [*OPTIMIZERS, *SCHEDULES])
def test_signatures_are_pytorchs(name):
    ours, theirs = (
        getattr(x.optim if name in OPTIMIZERS else x.optim.lr_scheduler, name) for x in (nk, torch)
    )
    methods = shared(ours, theirs)
    own = {"add_param_group", "zero_grad"} if name in OPTIMIZERS else {"get_lr", "get_last_lr"}
    assert methods == {"step", "state_dict", "load_state_dict", *own}
    for method in ("__init__", *methods):
        assert parameters(getattr(ours, method)) == parameters(getattr(theirs, method)), method


def arguments_of(module, names):
    for name in names:
        for parameter, *_ in parameters(getattr(module, name))[1:]:
            yield name, parameter


@both_modes
@pytest.mark.parametrize(("name", "parameter"), list(arguments_of(torch.optim, [*OPTIMIZERS][:-1])))
def test_each_argument_of_an_optimizer(name, parameter, mode):
    def program(side):
        given = options([parameter, *COMPANIONS.get(parameter, [])])
        if parameter == "capturable" and side.library is torch:
            given = {}  # PyTorch takes it only on a GPU, where it changes no value.
        optimizer = side.classes[name](side.weights, **given)
        side.trainer(optimizer)(6)

    if parameter == "differentiable":
        with pytest.raises(nk.ArgumentError, match="differentiable"):
            program(Side(nk))
    else:
        assert_agrees(program, mode)


@both_modes
@pytest.mark.parametrize(("name", "parameter"), list(arguments_of(torch.optim.lr_scheduler, SCHEDULES)))
def test_each_argument_of_a_schedule(name, parameter, mode):
    def program(side):
        optimizer, kind = side.optimizer("SGD"), side.classes[name]
        if parameter == "last_epoch":
            side.trainer(optimizer, side.schedule(name, optimizer))()
        required = [each for each, _, default in parameters(kind)[1:] if default is inspect.Parameter.empty]
        side.trainer(optimizer, kind(optimizer, **options([*required, parameter])))(11)

    assert_agrees(program, mode)


def groups_with_their_own_settings(side, name):
    plain = dict.fromkeys(
        {"momentum", "weight_decay", "amsgrad", "centered", "lr_decay"} & {*OPTIMIZERS[name]}, 0
    )
    groups = [{"params": iter(side.weights[:1]), "name": "head", **plain}, {"params": []}]
    side.trainer(side.optimizer(name, [*groups, {"params": side.weights[1:], "maximize": True}]))()


def named_parameters(side, name):
    optimizer = side.optimizer(name, zip("abc", side.weights, strict=True))
    side.trainer(optimizer)()
    assert optimizer.state_dict()["param_groups"][0]["param_names"] == ["a", "b", "c"]


def a_group_added_later(side, name):
    optimizer = side.optimizer(name, side.weights[:1])
    train = side.trainer(optimizer)
    train(used=(0,))
    optimizer.add_param_group(param_group={"params": side.weights[1:], "lr": 0.01})
    train()


def missing_gradients(side, name):
    train = side.trainer(side.optimizer(name))
    for used in [(0,), (1, 2), (0, 1, 2), (0,), (1, 2)]:
        train(2, used)


def gradients_that_are_zeroed_or_add_up(side, name):
    optimizer = side.optimizer(name)
    step = side.compile(lambda used: (side.backward(used), optimizer.step()))
    for k, used in enumerate([(0, 1), (0,), (0,), (0,), (2,), (0,)]):
        step(used)
        if k % 3:
            optimizer.zero_grad(set_to_none=False)
        side.note(side.weights, [each.grad is None for each in side.weights])


def a_closure(side, name):
    optimizer = side.optimizer(name)
    step = side.compile(lambda: optimizer.step(closure=lambda: (optimizer.zero_grad(), side.backward())[1]))
    for _ in range(3):
        side.note(step(), side.weights)


def settings_changed_by_hand(side, name):
    optimizer = side.optimizer(name)
    train, group = side.trainer(optimizer), optimizer.param_groups[0]
    changes = [
        ("momentum", 0),
        ("lr", 0),
        ("lr", 0.1),
        ("momentum", 0.5),
        ("betas", (0.5, 0.6)),
        ("eps", 0.1),
    ]
    for key, value in changes[name == "RMSprop" :]:  # PyTorch's RMSprop cannot make a buffer late.
        group[key] = value
        train(2)


def a_rate_that_is_a_tensor(side, name):
    rate = side.library.tensor(np.float64(0.05))
    optimizer = side.optimizer(name, [{"params": side.weights, "lr": rate}])
    train = side.trainer(optimizer)
    train()
    rate *= 0.5
    train()
    schedule = side.schedule("StepLR", optimizer)
    for _ in range(3):
        train(1)
        schedule.step()
    side.note(rate)


def an_earlier_state_loaded_again(side, name):
    optimizer = side.optimizer(name)
    train, states = side.trainer(optimizer), []
    for used in [(0,), (0, 1, 2)]:
        states.append(copy.deepcopy(optimizer.state_dict()))
        train(2, used)
    for state in states:
        optimizer.load_state_dict(state)
        train()


def a_deep_copy(side, name):
    optimizer = side.optimizer(name)
    side.trainer(optimizer)()
    both = side.weights, optimizer
    side.weights, optimizer = copy.deepcopy(both) if name == "Optimizer" else pickle.loads(pickle.dumps(both))
    side.trainer(optimizer)()


def a_subclass_that_adds_to_the_step(side, name):
    class Centred(side.classes[name]):
        calls = 0

        def step(self, closure=None):
            super().step(closure)
            self.calls += 1
            with side.library.no_grad():
                for p in self.param_groups[0]["params"]:
                    p -= (p - self.state[p].setdefault("anchor", p.detach().clone())) / (1 + self.calls)

    side.classes[name] = Centred
    optimizer = side.optimizer(name)
    train = side.trainer(optimizer)
    train()
    optimizer.load_state_dict(copy.deepcopy(optimizer.state_dict()))
    train()


@both_modes
@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize(
    "program",
    [
        groups_with_their_own_settings,
        named_parameters,
        a_group_added_later,
        missing_gradients,
        gradients_that_are_zeroed_or_add_up,
        a_closure,
        settings_changed_by_hand,
        a_rate_that_is_a_tensor,
        an_earlier_state_loaded_again,
        a_deep_copy,
        a_subclass_that_adds_to_the_step,
    ],
)
def test_ways_to_use_an_optimizer(program, name, mode):
    assert_agrees(program, mode, name)


@both_modes
@pytest.mark.parametrize("second", SCHEDULES)
@pytest.mark.parametrize("first", SCHEDULES)
def test_chained_schedules_and_rates_changed_by_hand(first, second, mode):
    def program(side):
        optimizer = side.optimizer("SGD")
        schedules = [side.schedule(name, optimizer) for name in (first, second)]
        train = side.trainer(optimizer, *schedules)
        for _ in range(3):
            train()
            optimizer.param_groups[0]["lr"] = 0.07
            side.note([each.get_last_lr() for each in schedules])

    assert_agrees(program, mode)


@both_modes
@pytest.mark.parametrize("name", SCHEDULES)
def test_a_schedule_made_late_or_stepped_first(name, mode):
    def program(side):
        optimizer = side.optimizer("Adam")
        side.trainer(optimizer, side.schedule("StepLR", optimizer))()
        schedule = side.schedule(name, optimizer)
        step = side.compile(
            lambda: (schedule.step(), optimizer.zero_grad(), side.backward(), optimizer.step())
        )
        for _ in range(4):
            step()
            side.note(side.weights, schedule.base_lrs)

    assert_agrees(program, mode)


@both_modes
def test_a_function_for_each_group_and_one_with_a_state(mode):
    class Decay:
        def __init__(self, factor):
            self.factor = factor

        def __call__(self, epoch):
            return self.factor**epoch

    def program(side):
        optimizer = side.optimizer("SGD")
        saved = side.schedule("LambdaLR", optimizer, lr_lambda=[Decay(0.5), lambda epoch: 2]).state_dict()
        schedule = side.schedule("LambdaLR", optimizer, lr_lambda=(Decay(0.9), lambda epoch: 1))
        schedule.load_state_dict(saved)
        side.trainer(optimizer, schedule)()

    assert_agrees(program, mode)


def resumed(side, name, schedule_names, states, order):
    """`order` has O to load the optimizer, M to make the schedules and S to load them."""
    optimizer, schedules = side.optimizer(name), []
    for action in order:
        if action == "O":
            optimizer.load_state_dict(side.adopted(states[0]))
        elif action == "M":
            schedules = [side.schedule(each, optimizer) for each in schedule_names]
        else:
            for schedule, state in zip(schedules, states[1:], strict=True):
                schedule.load_state_dict(copy.deepcopy(state))
    return optimizer, schedules


def assert_resumes(writer, reader, name, schedule_names, order):
    """The reader goes on from the writer's states as the writer itself does."""
    optimizer, schedules = resumed(writer, name, schedule_names, (), "M")
    train = writer.trainer(optimizer, *schedules)
    train(2, used=(0, 2))
    optimizer.param_groups[1]["lr"] = 0.03
    states = [each.state_dict() for each in (optimizer, *schedules)]
    reader.weights = [reader.adopted(each.detach()).requires_grad_() for each in writer.weights]
    optimizer, schedules = resumed(reader, name, schedule_names, states, order)
    writer.notes.clear()
    train(5)
    reader.trainer(optimizer, *schedules)(5)
    assert_same(reader, writer)


@pytest.mark.parametrize("libraries", [(nk, torch), (torch, nk)], ids=["to torch", "from torch"])
@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_states_are_exchanged(name, schedule, libraries):
    assert_resumes(*map(Side, libraries), name, [schedule], "MOS")


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_state_has_pytorchs_layout(name):
    def layout(side):
        optimizer = side.optimizer(name)
        side.trainer(optimizer, side.schedule("StepLR", optimizer))()
        saved = optimizer.state_dict()
        return {number: set(kept) for number, kept in saved["state"].items()}, saved["param_groups"]

    assert layout(Side(nk)) == layout(Side(torch))


@both_modes
@pytest.mark.parametrize("order", ["MOS", "MSO", "OMS"])
@pytest.mark.parametrize("schedules", [*([each] for each in SCHEDULES), [*SCHEDULES]], ids="+".join)
def test_resuming_in_any_order_equals_pytorchs_unbroken_run(schedules, order, mode):
    assert_resumes(Side(torch), Side(nk, mode), "Adam", schedules, order)


def test_adamw_stays_decoupled_with_adams_state():
    def program(side):
        adam, adamw = side.optimizer("Adam"), side.optimizer("AdamW")
        side.trainer(adam)()
        adamw.load_state_dict(adam.state_dict())
        side.trainer(adamw)()

    assert_agrees(program, "eager")


def a_group_added_after_the_schedule(side):
    optimizer = side.optimizer("SGD", side.weights[:1])
    schedule = side.schedule("LambdaLR", optimizer)
    optimizer.add_param_group({"params": side.weights[1:]})
    schedule.step()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda side: side.optimizer("SGD", [{"params": set(side.weights)}]),
        lambda side: side.optimizer("SGD", [side.weights[0] * 2]),
        lambda side: side.optimizer("SGD", [("a", side.weights[0]), side.weights[1]]),
        lambda side: side.optimizer("SGD").add_param_group({"params": side.weights[:1]}),
        lambda side: side.optimizer("SGD").load_state_dict(side.optimizer("SGD", side.weights).state_dict()),
        lambda side: side.schedule("StepLR", side.weights),
        lambda side: side.schedule("StepLR", side.optimizer("SGD"), last_epoch=3),
        lambda side: side.schedule("LambdaLR", side.optimizer("SGD"), lr_lambda=[abs]),
        a_group_added_after_the_schedule,
    ],
)
def test_what_pytorch_refuses_is_refused(mistake):
    with pytest.raises((TypeError, ValueError, KeyError)):
        mistake(Side(torch))
    with pytest.raises(nk.ArgumentError):
        mistake(Side(nk))


def test_forms_that_only_pytorch_takes_are_refused():
    side = Side(nk)
    with pytest.raises(nk.ArgumentError, match="no epoch"):
        side.schedule("StepLR", side.optimizer("SGD")).step(3)
    with pytest.raises(nk.ArgumentError, match="betas"):
        nk.optim.Adam(side.weights, betas=(nk.tensor(0.9), nk.tensor(0.99)))
