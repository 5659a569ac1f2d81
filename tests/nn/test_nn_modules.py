"""What a Module does with its parts, and what layers refuse."""

import copy
import pickle
from collections import OrderedDict

import numpy as np
import pytest

import neureka_py as nk
from neureka_py import nn
from neureka_py.nn import functional as F


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Dropout(0.2))
        self.head = nn.TiedLinear(self.body[0], bias=False)
        self.gain = nn.Parameter(nk.ones(3))
        self.register_buffer("shift", nk.zeros(3))
        self.register_buffer("scratch", nk.zeros(3), persistent=False)
        self.plain = nk.ones(3)

    def forward(self, x):
        return self.head(self.body(x)) * self.gain + self.shift


@pytest.fixture(autouse=True)
def seeded():
    nk.manual_seed(0)


DUPLICATES = pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])


def values_of(module):
    return {name: tensor.tolist() for name, tensor in module.state_dict().items()}


def test_lists_its_parts_in_order_and_a_shared_parameter_once():
    model = Model()
    weights = ["body.0.weight", "body.0.bias", "body.1.weight", "body.1.bias"]
    statistics = ["body.1.running_mean", "body.1.running_var", "body.1.num_batches_tracked"]
    assert list(dict(model.named_parameters())) == ["gain", *weights]
    assert list(dict(model.named_buffers())) == ["shift", "scratch", *statistics]
    assert list(model.state_dict()) == ["gain", "shift", *weights, *statistics, "head.weight"]
    assert list(dict(model.named_modules())) == ["", "body", "body.0", "body.1", "body.2", "head"]
    assert model.get_submodule("body.1") is model.body[1]
    visited = []
    model.apply(visited.append)
    assert visited == [*model.body, model.body, model.head, model]


def test_modes_and_gradients_reach_every_part():
    model = Model()
    assert not any(each.training for each in model.eval().modules())
    model(nk.randn(5, 3)).sum().backward()
    assert all(each.grad is not None for each in model.parameters())
    model.zero_grad(set_to_none=False)
    assert model.gain.grad.tolist() == [0, 0, 0]
    model.zero_grad()
    assert all(each.grad is None for each in model.parameters())
    assert not model.requires_grad_(False)(nk.randn(5, 3)).requires_grad


def test_moves_in_place_so_that_an_optimizer_made_before_still_works(device):
    model = Model()
    optimizer, gain = nk.optim.SGD(model.parameters(), lr=0.1), model.gain
    model.to(device).double().float()
    assert model.gain is gain
    assert {each.device for each in (*model.parameters(), *model.buffers())} == {device}
    assert model.body[1].num_batches_tracked.dtype == nk.int64
    model(nk.randn(5, 3, device=device)).square().sum().backward()
    optimizer.step()
    assert gain.tolist() != [1, 1, 1]


@pytest.mark.parametrize("dtype", [nk.float64, nk.float16])
def test_an_optimizer_that_has_stepped_follows_a_conversion(dtype, device):
    layer = nn.Linear(1, 1, bias=False)
    nn.init.ones_(layer.weight)
    optimizer = nk.optim.SGD(layer.parameters(), lr=0.25, momentum=0.5)
    for slope in (1, 0.1):
        optimizer.zero_grad()
        (layer.weight * slope).sum().backward()
        optimizer.step()
        layer.to(device, dtype)
    assert layer.weight.dtype == layer.weight.grad.dtype == dtype
    assert layer.weight.item() == pytest.approx(0.75 - 0.25 * 0.6, abs=2 * float(np.finfo(dtype).eps))


def test_what_is_computed_from_integers_never_widens_a_model(device):
    model, counts = Model(), nk.arange(6).reshape(2, 3)
    model.gain, model.shift = nn.Parameter(nk.arange(3) * 0.1), nk.arange(3) * 0.1
    model.to(device)
    assert model.gain.dtype == model(counts.to(device)).dtype == nk.float32
    for norm in (nn.LayerNorm(3), nn.RMSNorm(3), nn.GroupNorm(1, 3), nn.BatchNorm1d(3)):
        assert norm(counts).dtype == nk.float32


def test_a_loss_of_integers_keeps_their_digits():
    assert F.l1_loss(nk.tensor([2**24 + 1]), nk.tensor([0])).item() == 2**24 + 1


def test_a_failed_load_names_every_fault_and_changes_nothing():
    model, state = Model(), Model().state_dict()
    before = values_of(model)
    state["gains"] = state.pop("gain")
    state["body.0.bias"], state["shift"] = nk.zeros(1), "text"
    state["body.1.num_batches_tracked"] = nk.tensor(0.5)
    with pytest.raises(RuntimeError) as failure:
        model.load_state_dict(state)
    assert str(failure.value).splitlines() == [
        "the state_dict does not fit Model:",
        "  missing: 'gain'",
        "  unexpected: 'gains'",
        "  'shift': it is a str, not a tensor or an array",
        "  'body.0.bias': its shape is (1,), but the module's is (4,)",
        "  'body.1.num_batches_tracked': it is float32, but the module's is int64",
    ]
    assert values_of(model) == before


def test_tied_weights_refuse_to_load_two_different_values():
    model, state = Model(), Model().state_dict()
    state["head.weight"] = state["head.weight"] + 1
    with pytest.raises(nn.StateDictError, match=r"'head.weight'.*'body.0.weight'"):
        model.load_state_dict(state)


def tied_pair(tie):
    model = nn.Sequential(nn.Embedding(3, 3), nn.Linear(3, 3, bias=False))
    model[1].weight = tie(model[0].weight)
    return model


@pytest.mark.parametrize("kept", ["0.weight", "1.weight"])
@pytest.mark.parametrize("tie", [lambda weight: weight, nn.Parameter, lambda weight: nn.Parameter(weight.T)])
def test_a_tied_weight_loads_from_either_of_its_names(tie, kept):
    source, model = tied_pair(tie), tied_pair(tie)
    assert model.load_state_dict({kept: source.state_dict()[kept]}) == ([], [])
    assert values_of(model) == values_of(source)
    assert model.load_state_dict({}, strict=False).missing_keys == ["0.weight", "1.weight"]


def test_a_part_of_a_weight_does_not_stand_for_all_of_it():
    model = tied_pair(lambda weight: nn.Parameter(weight[:2]))
    with pytest.raises(nn.StateDictError, match=r"missing: '0.weight'"):
        model.load_state_dict({"1.weight": nk.zeros(2, 3)})


def test_loads_arrays_in_part_and_its_own_entries_swapped(device):
    layer = nn.LayerNorm(2, device=device)
    assert layer.load_state_dict({"bias": np.array([1.0, 2.0]), "x": 0}, strict=False) == (["weight"], ["x"])
    layer.load_state_dict({"weight": layer.bias, "bias": layer.weight})
    assert values_of(layer) == {"weight": [1, 2], "bias": [1, 1]}
    assert (layer.bias.device, layer.bias.dtype, layer.bias.is_leaf) == (device, nk.float32, True)


def test_survives_a_file(tmp_path, device):
    trained, fresh, x = Model(), Model().to(device), nk.randn(5, 3)
    trained(x)
    nk.save(trained.state_dict(), tmp_path / "model.safetensors")
    fresh.load_state_dict(nk.load(tmp_path / "model.safetensors"))
    assert values_of(fresh) == values_of(trained)


@DUPLICATES
def test_a_copy_is_independent_and_stays_tied(duplicate):
    model = Model()
    other = duplicate(model)
    assert values_of(other) == values_of(model)
    assert other.head.weight is other.body[0].weight
    nn.init.zeros_(other.gain)
    assert model.gain.tolist() == [1, 1, 1]
    assert isinstance(other.gain, nn.Parameter) and other.gain.requires_grad


def doubling(module, args, output):
    return 2 * output


@DUPLICATES
def test_a_copy_has_its_own_gradients_hooks_and_buffers(duplicate, device):
    model, x = Model().to(device), nk.randn(5, 3, device=device)
    model.gain.is_exempt, model.handle = True, model.head.register_forward_hook(doubling)
    model.scratch += 1
    model(x).sum().backward()
    other, gradient, output = duplicate(model.eval()), model.gain.grad.tolist(), model(x)
    assert (other.gain.grad.tolist(), other.gain.is_exempt, other(x).tolist()) == (
        gradient,
        True,
        output.tolist(),
    )
    assert (other.scratch.tolist(), values_of(other)) == ([1, 1, 1], values_of(model))
    other.handle.remove()
    other.gain.grad += 1
    assert (model.gain.grad.tolist(), model(x).tolist()) == (gradient, output.tolist())
    assert other(x).tolist() == (output / 2).tolist()


@DUPLICATES
def test_a_model_and_its_optimizer_are_copied_together(duplicate):
    def train(model, optimizer):
        optimizer.zero_grad()
        model.eval()(nk.ones(2, 3)).square().sum().backward()
        optimizer.step()
        return values_of(model)

    model = Model()
    pair = model, nk.optim.Adam(model.parameters())
    before = train(*pair)
    assert before != train(*duplicate(pair)) == train(*pair)


@DUPLICATES
@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.Expression("tanh(x @ w)", w=nk.randn(4, 2)),
        lambda: nn.TransformerEncoderLayer(4, 2, 3, 0.0, "gelu"),
        lambda: nn.GRU(4, 2, stateful=True),
    ],
)
def test_a_copy_of_a_layer_that_has_run_goes_on_alike(duplicate, make):
    layer, x = make(), nk.randn(3, 4)
    layer(x)
    assert duplicate(layer)(x)[0].tolist() == layer(x)[0].tolist()


def test_a_parameter_shares_memory_but_not_history():
    source = nk.ones(2, requires_grad=True) * 2
    parameter = nn.Parameter(source)
    nn.init.constant_(parameter, 5)
    assert (source.tolist(), parameter.is_leaf, type(parameter + 1)) == ([5, 5], True, nk.Tensor)


def test_containers():
    first, second, third = nn.ReLU(), nn.Linear(1, 1), nn.Tanh()
    layers = nn.ModuleList([first, third]).insert(1, second)
    assert (list(layers), list(layers[1:]), layers[-1]) == ([first, second, third], [second, third], third)
    del layers[0]
    assert list(layers.state_dict()) == ["0.weight", "0.bias"]
    named = nn.Sequential(OrderedDict(a=first, b=second))
    assert list(named[1:].state_dict()) == ["b.weight", "b.bias"]
    assert list(nn.Sequential(first, second)[1:].append(third)) == [second, third]
    assert nn.Sequential(third, third)(nk.tensor(1.0)).item() == pytest.approx(np.tanh(np.tanh(1)))
    assert list(nn.ModuleDict({"b": second}).state_dict()) == ["b.weight", "b.bias"]
    assert list(nn.ParameterList([nk.ones(1)]).state_dict()) == ["0"]
    assert nn.ParameterDict({"w": nk.ones(1)})["w"].requires_grad


def test_hooks_see_and_replace_until_removed():
    layer, x = nn.Identity(), nk.tensor(3.0)
    before = layer.register_forward_pre_hook(lambda module, args: args[0] + 1)
    after = layer.register_forward_hook(lambda module, args, output: output * args[0])
    assert layer(x).item() == 16
    before.remove()
    assert layer(x).item() == 9
    after.remove()
    assert layer(x) is x


def test_prints_its_tree():
    assert repr(nn.Sequential(nn.Linear(2, 3), nn.Sequential(nn.Dropout(0.1)))).splitlines() == [
        "Sequential(",
        "  (0): Linear(in_features=2, out_features=3, bias=True)",
        "  (1): Sequential(",
        "    (0): Dropout(p=0.1, inplace=False)",
        "  )",
        ")",
    ]


def test_dropout_draws_anew_and_backward_uses_the_same_mask(device):
    x, layer = nk.ones(50, 40, device=device, requires_grad=True), nn.Dropout(0.75)
    first, second = layer(x), layer(x)
    first.sum().backward()
    assert set(first.flatten().tolist()) == {0, 4}
    assert first.mean().item() == pytest.approx(1, abs=0.15)
    assert x.grad.tolist() == first.tolist() != second.tolist()
    assert layer.eval()(x) is x
    assert not F.dropout(x, 1.0).any()
    assert set(F.dropout2d(x.reshape(10, 10, 4, 5)).sum((2, 3)).flatten().tolist()) == {0, 40}


def test_binary_cross_entropy_stays_finite_at_certainty(device):
    x = nk.tensor([0.0, 1, 0, 1], device=device, requires_grad=True)
    losses = F.binary_cross_entropy(x, nk.tensor([0, 1, 1, 0], device=device), reduction="none")
    losses.sum().backward()
    assert losses.tolist() == [0, 0, 100, 100]
    assert x.grad.tolist() == pytest.approx([0, 0, -1e12, 1e12])


def test_binary_cross_entropy_outside_0_to_1_is_nan_and_so_is_its_gradient(device):
    x = nk.tensor([-0.5, 1.5, 0.5, 0.5, 0.5], device=device, requires_grad=True)
    losses = F.binary_cross_entropy(x, nk.tensor([0, 1, -1, 255, 1], device=device), reduction="none")
    losses.sum().backward()
    assert losses.isnan().tolist() == x.grad.isnan().tolist() == [True, True, True, True, False]


@pytest.mark.parametrize(("dtype", "lowest"), [(nk.float32, -np.inf), (nk.uint8, 0), (nk.int8, -128)])
def test_max_pooling_never_picks_its_padding(dtype, lowest, device):
    x = nk.tensor([[lowest, lowest, lowest, 1]], dtype, device, requires_grad=dtype == nk.float32)
    largest, indices = F.max_pool1d(x, 3, 2, 1, return_indices=True)
    assert (largest.tolist(), indices.tolist()) == ([[lowest, 1]], [[0, 3]])
    if x.requires_grad:
        largest.sum().backward()
        assert x.grad.tolist() == [[1, 0, 0, 1]]


def test_is_causal_needs_no_mask():
    model, x = nn.Transformer(4, 2, 1, 1, 3, 0.0), nk.randn(3, 4)
    mask = model.generate_square_subsequent_mask(3)
    found = model(x, x, src_is_causal=True, tgt_is_causal=True, memory_is_causal=True)
    np.testing.assert_allclose(found.numpy(), model(x, x, mask, mask, mask).numpy(), atol=1e-5)


def test_attention_weights_of_half_precision_do_not_overflow(device):
    layer, x = (
        nn.MultiheadAttention(4, 1, device=device).half(),
        nk.full((2, 4), 300, dtype=nk.float16, device=device),
    )
    nn.init.constant_(layer.in_proj_weight, 0.25)
    assert layer(x, x, x)[1].tolist() == [[0.5, 0.5], [0.5, 0.5]]


@pytest.mark.parametrize("number", [-1, 3, 2**32])
def test_a_class_or_token_out_of_range_is_refused(number, device):
    scores, numbers = nk.zeros(3, 3, device=device), nk.tensor([0, number, 1], device=device)
    for call in (F.cross_entropy, F.nll_loss, lambda x, k: F.embedding(k, x), lambda x, k: F.one_hot(k, 3)):
        with pytest.raises(IndexError, match="out of range"):
            call(scores, numbers).numpy()


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: nn.Linear(3, 2)(nk.ones(2, 4)), r"\(2, 4\) does not fit a weight of shape \(2, 3\)"),
        (lambda: nn.Conv2d(3, 2, 3)(nk.ones(1, 8, 8, 3)), "the input has 8 channels"),
        (lambda: nn.Conv2d(1, 2, 5)(nk.ones(1, 1, 4, 4)), "does not fit"),
        (lambda: nn.Conv2d(1, 2, 3)(nk.ones(4, 4)), r"\(N, C, H, W\)"),
        (lambda: nn.Conv2d(3, 4, 3, groups=2), "must divide"),
        (lambda: nn.Conv2d(1, 1, 3, stride=2, padding="same"), "with stride 1"),
        (lambda: nn.Conv1d(1, 1, 3, stride=0), "stride takes one integer from 1 up"),
        (lambda: nn.ConvTranspose1d(1, 1, 3, output_padding=1)(nk.ones(1, 4)), "below the stride"),
        (lambda: nn.MaxPool2d(2, padding=2)(nk.ones(1, 4, 4)), "at most half"),
        (lambda: nn.MaxPool1d(2, 1, 1, 3)(nk.ones(1, 2)), "can miss"),
        (lambda: nn.BatchNorm1d(3)(nk.ones(1, 3)), "more than one value"),
        (lambda: nn.BatchNorm2d(3)(nk.ones(2, 3)), "takes 4 axes"),
        (lambda: nn.BatchNorm1d(3)(nk.ones(2, 1)), "do not match the channels"),
        (lambda: nn.LayerNorm(3)(nk.ones(3, 1)), "must end in"),
        (lambda: nn.Embedding(3, 2)(nk.ones(2)), "are integers, not float32"),
        (lambda: nn.Dropout(1.5), "between 0 and 1"),
        (lambda: F.mse_loss(nk.ones(4, 1), nk.ones(4)), r"shape \(4, 1\) and the target \(4,\)"),
        (lambda: F.mse_loss(nk.ones(4), nk.ones(4), reduction="avg"), "reduction is"),
        (lambda: F.cross_entropy(nk.ones(4, 3), nk.tensor([0])), r"class numbers of shape \(4,\)"),
        (lambda: F.softmax(nk.ones(2, 2, 2)), "dim="),
        (lambda: nn.LSTM(3, 2)(nk.ones(5, 4, 3), nk.ones(1, 4, 2)), "needs a state of shapes"),
        (lambda: nn.GRU(3, 2)(nk.ones(0, 4, 3)), "at least one step"),
        (lambda: nn.GRU(3, 2, bidirectional=True, stateful=True), "cannot be stateful"),
        (lambda: nn.MultiheadAttention(5, 2), "does not split"),
        (
            lambda: nn.MultiheadAttention(2, 1)(*[nk.ones(3, 2)] * 3, attn_mask=nk.ones(1, 3)),
            "attn_mask must",
        ),
        (lambda: nn.Sequential(nk.tanh), "must be a Module"),
        (lambda: nn.Sequential(nn.ReLU), "the class ReLU; call it"),
        (lambda: nn.Sequential([nn.ReLU()]), r"Sequential\(\*modules\)"),
        (lambda: nn.Softmax(nk.ones(2, 3)), r"Softmax\(\)\(input\)"),
        (lambda: setattr(nn.Linear(1, 1), "weight", nk.ones(1, 1)), "would not be trained"),
        (lambda: nn.Linear(1, 1).to(nk.int32), "floats only"),
        (lambda: nn.Expression("x * weight", weigth=[1.0]), "did you mean 'weight'"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(nk.NeurekaError, match=message):
        mistake()


@pytest.mark.parametrize(
    ("weight", "groups", "algorithm"),
    [((8, 4, 3, 3), 1, "im2col"), ((8, 4, 1, 1), 1, "pointwise"), ((4, 1, 3, 3), 4, "depthwise")],
)
def test_convolution_chooses_by_suitability(weight, groups, algorithm):
    text = nk.explain(nk.Function(f"conv2d(x, w, groups={groups})"), x=nk.ones(2, 4, 5, 5), w=nk.ones(weight))
    (line,) = (line for line in text.splitlines() if "convolution(" in line)
    assert algorithm in line.split("scores")[0]


def test_half_precision_stays_half_and_close():
    model = nn.Sequential(
        *(
            nn.Conv1d(2, 4, 3),
            nn.BatchNorm1d(4),
            nn.AvgPool1d(2),
            nn.LayerNorm(3),
            nn.PReLU(),
            nn.Linear(3, 4),
        ),
        nn.TransformerEncoderLayer(4, 2, 8, 0.0),
    )
    x = nk.randn(5, 2, 8)
    expected, found = model(x), model.half()(x.astype(nk.float16))
    assert found.dtype == nk.float16
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=0.03)


class EveryKindOfState(nn.Module):
    def __init__(self):
        self.features = nn.Sequential(
            nn.Conv1d(2, 4, 3), nn.BatchNorm1d(4, momentum=None), nn.ReLU(inplace=True), nn.MaxPool1d(2)
        )
        self.memory = nn.LSTM(3, 4, batch_first=True, stateful=True)
        self.block = nn.TransformerEncoderLayer(4, 2, 4, batch_first=True)
        self.head = nn.SparseLinear(4, 3)

    def forward(self, x):
        return self.head(self.block(self.memory(self.features(x))[0]).mean(1))


def test_a_compiled_step_equals_the_eager_one():
    def train(wrap):
        nk.manual_seed(1)
        model = EveryKindOfState().double()
        optimizer = nk.optim.SGD(model.parameters(), lr=0.01)

        @wrap
        def step(x, y):
            optimizer.zero_grad()
            scores = model(x)
            (F.cross_entropy(scores, y) + model.head.penalty(scores)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 0.5)
            optimizer.step()
            model.detach_state()

        for number in range(8):
            model.train(number != 6)
            step(nk.randn(5, 2, 8, dtype=nk.float64), nk.randint(3, (5,)))
        return step, [*model.state_dict().values(), *model.memory.state]

    (step, compiled), (_, eager) = train(nk.compile), train(lambda step: step)
    assert step.traces <= 4
    for found, expected in zip(compiled, eager, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_truncated_normal_keeps_its_shape_far_out_in_a_tail(sign):
    nk.manual_seed(0)
    a, b = sorted((10 * sign, 11 * sign))
    values = sign * nn.init.trunc_normal_(nk.empty(4000), a=a, b=b).numpy()
    assert (values.mean(), values.std()) == pytest.approx((10.098, 0.097), abs=0.01)
    with pytest.raises(nk.ArgumentError, match="too far"):
        nn.init.trunc_normal_(nk.empty(1), a=10 * a, b=10 * b)


def test_a_dict_of_modules_deletes_only_its_entries():
    layers = nn.ModuleDict({"first": nn.ReLU()})
    with pytest.raises(KeyError):
        del layers["training"]
    del layers["first"]
    assert (layers.training, len(layers)) == (True, 0)


@pytest.mark.parametrize("name", ["training", "_buffers", "keys"])
def test_a_part_cannot_replace_an_attribute_of_its_module(name):
    with pytest.raises(nk.ArgumentError, match="cannot name a part"):
        nn.ModuleDict({name: nn.ReLU()})


def test_a_kept_state_moves_with_its_layer(device):
    cell, x = nn.GRUCell(2, 2, stateful=True, dtype=nk.float64), nk.ones(1, 2)
    cell(x)
    expected = copy.deepcopy(cell)(x)
    found = nn.Sequential(cell).to(device, nk.float32)(x.to(device))
    assert (found.device, found.dtype) == (device, nk.float32)
    np.testing.assert_allclose(found.numpy(), expected.numpy(), atol=1e-6)


def test_a_tuple_between_layers_is_pointed_out():
    with pytest.raises(nk.NeurekaError, match="Linear was given a tuple"):
        nn.Sequential(nn.LSTM(2, 3), nn.Linear(3, 1))(nk.ones(4, 1, 2))


def test_layers_take_numpy_arrays():
    x = np.ones((1, 2), np.float32)
    results = F.pad(x, (1, 0)), F.softmax(x, dtype=nk.float64), nn.Unflatten(1, (2, 1))(x)
    assert {type(each) for each in results} == {nk.Tensor}
    assert [each.tolist() for each in results] == [[[0, 1, 1]], [[0.5, 0.5]], [[[1], [1]]]]
