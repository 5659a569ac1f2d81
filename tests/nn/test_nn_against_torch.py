"""Several settings at once, and whole runs, beside PyTorch's. Cases marked `both` also run on OpenCL."""

import itertools
import warnings

import numpy as np
import pytest
from torch_reference import assert_close, compare, normal, torch, twins

import neureka_py as nk
from neureka_py import nn

IMAGES, SEQUENCES, ROWS = normal(2, 4, 7, 8), normal(5, 3, 4), normal(6, 5)
CLASSES, CLASS_WEIGHTS = np.array([0, 4, 2, 2, 1, 3]), np.abs(normal(5)) + 0.1
IGNORING = np.array([0, -100, 2, 2, -100, 3])
SHARES = 1 / (1 + np.exp(normal(6, 5, seed=1)))
TIES = np.round(IMAGES)
MASKED = np.where(IMAGES > 2, IMAGES, -np.inf)
QUERY, KEY, VALUE = normal(2, 4, 3, 8), normal(2, 4, 5, 8), normal(2, 4, 5, 6)
HIDDEN = ~np.tri(5, dtype=bool)
PADDING = np.arange(5) >= np.array([[5], [3], [4]])


class Call:
    def __init__(self, name, *args, both=False, **kwargs):
        self.name, self.args, self.kwargs, self.both = name, args, kwargs, both

    def __str__(self):
        def shown(value):
            return list(value.shape) if isinstance(value, np.ndarray) else value

        keywords = (f"{name}={shown(value)}" for name, value in self.kwargs.items())
        return f"{self.name}({', '.join([*(str(shown(each)) for each in self.args), *keywords])})"

    def on(self, namespace):
        return getattr(namespace, self.name)(*self.args, **self.kwargs)


def on_devices(cases, call_of=lambda case: case):
    return pytest.mark.parametrize(
        ("case", "device"),
        [
            pytest.param(case, device, id=f"{device}-{call_of(case)}")
            for case in cases
            for device in ("cpu", "opencl")[: 1 + call_of(case).both]
        ],
        indirect=["device"],
    )


@pytest.fixture(autouse=True)
def quiet_torch():
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=UserWarning, module="torch.*")
        yield


FUNCTIONS = [
    Call("embedding", CLASSES.reshape(2, 3), normal(5, 3), padding_idx=-3, both=True),
    Call("embedding", CLASSES, weight=normal(5, 3), max_norm=1.0, both=True),
    Call("embedding", CLASSES.reshape(2, 3), normal(5, 3), 0, scale_grad_by_freq=True, both=True),
    Call("prelu", TIES, normal(4), both=True),
    Call("softplus", 10 * ROWS, 2.0, 5.0),
    Call("pad", IMAGES, (1, -2, 0, 3), value=0.5),
    Call("conv1d", SEQUENCES, normal(6, 1, 2), normal(6), 2, 1, 2, 3),
    Call("conv1d", normal(3, 9), normal(2, 3, 3), padding="same", dilation=2),
    Call("conv2d", IMAGES, normal(3, 4, 3, 3), normal(3), padding=1, both=True),
    Call("conv2d", IMAGES, normal(6, 2, 3, 2), None, (2, 3), (1, 2), (2, 1), 2, both=True),
    Call("conv2d", IMAGES, normal(8, 1, 3, 3), groups=4, stride=2, both=True),
    Call("conv2d", IMAGES[0], normal(3, 4, 1, 1), padding="valid"),
    Call("conv2d", normal(1, 2, 3, 3), normal(8, 2, 3, 2)),
    Call("conv2d", normal(0, 4, 7, 8), normal(3, 4, 3, 3), normal(3)),
    Call("conv_transpose1d", SEQUENCES, normal(3, 2, 3), normal(2), 2, 1, 1),
    Call("conv_transpose2d", IMAGES, normal(4, 3, 4, 4), normal(3), 2, 1, both=True),
    Call("conv_transpose2d", IMAGES, normal(4, 3, 2, 3), None, (1, 3), (0, 2), (2, 1), 2, (3, 1)),
    Call("max_pool2d", MASKED, 3, 2, 1, return_indices=True, both=True),
    Call("max_pool2d", MASKED, (4, 5), (1, 2), 2, (2, 1), ceil_mode=True, return_indices=True),
    Call("max_pool2d", np.zeros((1, 4, 5), np.uint8), (3, 4), 1, (1, 2), return_indices=True),
    Call("max_pool2d", TIES, 2, both=True),
    Call("max_pool2d", TIES, 3, 2, 1, both=True),
    Call("max_pool2d", TIES, (2, 3), (3, 1), (1, 0), (2, 1), ceil_mode=True, return_indices=True),
    Call("max_pool2d", TIES[0], 5, 2, 2, return_indices=True),
    Call("max_pool2d", -np.abs(IMAGES), 2, 2, 1, ceil_mode=True),
    Call("max_pool2d", IMAGES, 1, 2),
    Call("avg_pool1d", SEQUENCES, 3, 2, 1),
    Call("avg_pool2d", IMAGES, 2, both=True),
    Call("avg_pool2d", IMAGES, 5, 1, divisor_override=3),
    *(Call("avg_pool2d", IMAGES, 3, 2, 1, *flags) for flags in itertools.product((False, True), repeat=2)),
    Call("adaptive_avg_pool2d", IMAGES, 1, both=True),
    Call("adaptive_avg_pool2d", IMAGES[0], (9, 5)),
    Call("adaptive_max_pool2d", TIES, (3, 5)),
    Call("adaptive_max_pool2d", TIES, (1, 4)),
    Call("l1_loss", TIES, np.zeros_like(TIES), reduction="sum"),
    Call("binary_cross_entropy", SHARES, SHARES[::-1].copy(), weight=CLASS_WEIGHTS, both=True),
    Call("binary_cross_entropy_with_logits", 500 * ROWS, SHARES, weight=SHARES + 1, pos_weight=CLASS_WEIGHTS),
    Call("kl_div", ROWS, target=SHARES.round(), reduction="batchmean"),
    Call("kl_div", ROWS, SHARES, reduction="sum", log_target=True),
    *(
        Call(name, ROWS, IGNORING, weight=CLASS_WEIGHTS, reduction=reduction)
        for name in ("nll_loss", "cross_entropy")
        for reduction in ("mean", "sum", "none")
    ),
    Call("cross_entropy", ROWS, CLASSES, both=True),
    Call("cross_entropy", 1000 * ROWS, CLASSES.astype(np.uint8), ignore_index=2),
    Call("cross_entropy", ROWS, IGNORING, weight=CLASS_WEIGHTS, label_smoothing=0.2, both=True),
    Call("cross_entropy", ROWS, SHARES, weight=CLASS_WEIGHTS, label_smoothing=0.2),
    Call("cross_entropy", IMAGES, np.arange(112).reshape(2, 7, 8) % 4, reduction="none", label_smoothing=0.1),
    Call("cross_entropy", normal(5), SHARES[0]),
    Call("scaled_dot_product_attention", QUERY, KEY, VALUE, is_causal=True, both=True),
    Call("scaled_dot_product_attention", QUERY, KEY, VALUE, normal(4, 3, 5), scale=0.7),
    Call("scaled_dot_product_attention", QUERY, KEY, VALUE, np.tri(3, 5, -1, dtype=bool), both=True),
]


@on_devices(FUNCTIONS)
def test_function(case, device):
    ours, theirs = (getattr(each.functional, case.name) for each in (nn, torch.nn))
    compare(ours, theirs, case.args, case.kwargs, device)


def attending(*args, **kwargs):
    return Call("forward", *(args or (SEQUENCES,) * 3), **kwargs)


LAYERS = [
    (Call("Linear", 4, 3, both=True), SEQUENCES),
    (Call("Conv2d", 4, 6, (2, 4), padding="same", groups=2, bias=False), IMAGES),
    (Call("Conv2d", 4, 2, (2, 3), padding="same", padding_mode="reflect"), IMAGES),
    (Call("ConvTranspose2d", 4, 6, 3, 2, groups=2), Call("forward", IMAGES, output_size=(16, 17))),
    (Call("LayerNorm", 4, both=True), SEQUENCES),
    (Call("RMSNorm", 4, both=True), SEQUENCES),
    (Call("LSTMCell", 5, 3), Call("forward", ROWS[0], (normal(3), normal(3, seed=1)))),
    (Call("RNN", 4, 2, 2, bidirectional=True), SEQUENCES),
    (Call("GRU", 4, 2, batch_first=True, both=True), Call("forward", SEQUENCES, normal(1, 5, 2))),
    (Call("GRU", 5, 2, 2, False, bidirectional=True), ROWS),
    (Call("LSTM", 4, 3, both=True), SEQUENCES),
    (
        Call("LSTM", 4, 3, 2, bidirectional=True, proj_size=2),
        Call("forward", SEQUENCES, (normal(4, 3, 2), normal(4, 3, 3))),
    ),
    (Call("MultiheadAttention", 4, 2, both=True), attending(attn_mask=HIDDEN, key_padding_mask=PADDING)),
    (
        Call("MultiheadAttention", 4, 1, bias=False),
        attending(attn_mask=HIDDEN, is_causal=True, need_weights=False),
    ),
    (
        Call("MultiheadAttention", 4, 2, batch_first=True),
        attending(SEQUENCES, normal(5, 2, 4), normal(5, 2, 4)),
    ),
    (Call("MultiheadAttention", 4, 2, kdim=5, vdim=3), attending(normal(2, 4), ROWS, normal(6, 3))),
    (
        Call("TransformerEncoderLayer", 4, 2, 8, 0.0, "gelu", norm_first=True),
        Call("forward", SEQUENCES, HIDDEN),
    ),
    (
        Call("Transformer", 4, 2, 1, 2, 8, 0.0),
        Call("forward", SEQUENCES, normal(5, 3, 4, seed=1), tgt_mask=HIDDEN, memory_key_padding_mask=PADDING),
    ),
]


@on_devices(LAYERS, lambda case: case[0])
def test_layer(case, device):
    layer, call = case[0], case[1] if isinstance(case[1], Call) else Call("forward", case[1])
    compare(*twins(layer.on, device), call.args, call.kwargs, device)


@on_devices(
    [
        (Call("BatchNorm2d", 4, both=True), IMAGES),
        (Call("BatchNorm1d", 3, momentum=None), SEQUENCES),
        (Call("BatchNorm1d", 5, affine=False, momentum=0.5), ROWS),
        (Call("BatchNorm1d", 5, track_running_stats=False), ROWS),
    ],
    lambda case: case[0],
)
def test_batch_norm_in_training_and_after(case, device):
    ours, theirs = twins(case[0].on, device)
    for step, is_training in enumerate((True, True, False)):
        compare(ours.train(is_training), theirs.train(is_training), [case[1] * (step + 1) + step], {}, device)


@pytest.mark.parametrize("seed", range(12))
def test_every_convolution_algorithm_at_random_settings(seed):
    random = np.random.default_rng(seed)
    kernel, stride, dilation, padding = (
        tuple(random.integers(least, 4, 2).tolist()) for least in (1, 1, 1, 0)
    )
    groups, inputs, outputs = random.integers(1, 4, 3).tolist()
    args = (normal(2, groups * inputs, 7, 9), normal(groups * outputs, inputs, *kernel), None)
    for name in ("phases", "col2im"):
        with nk.registry.scope():
            operation = nk.registry["convolution_input_gradient"]
            (forms,) = (each.implementations for each in operation.algorithms if each.name == name)
            operation.add_algorithm(
                nk.Algorithm("forced", suitability=lambda call: 1.0, implementations=forms)
            )
            compare(nn.functional.conv2d, torch.conv2d, (*args, stride, padding, dilation, groups))


def test_a_convolutional_network_trains_step_for_step(device):
    def build(nn):
        return nn.Sequential(
            *(nn.Conv2d(4, 3, 3, padding=1), nn.BatchNorm2d(3), nn.ReLU(inplace=True), nn.MaxPool2d(2)),
            *(nn.Flatten(), nn.Linear(36, 5)),
        )

    ours, theirs = twins(build, device)
    inputs = nk.tensor(IMAGES, ours[0].weight.dtype, device), nk.tensor(CLASSES[:2], device=device)
    for library, model, (x, y) in (
        (nk, ours, inputs),
        (torch, theirs, map(torch.tensor, (IMAGES, CLASSES[:2]))),
    ):
        optimizer = library.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
        for _ in range(4):
            optimizer.zero_grad()
            library.nn.functional.cross_entropy(model(x), y).backward()
            library.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
    for name, reference in theirs.state_dict().items():
        assert_close(ours.state_dict()[name], reference, name)


@pytest.mark.parametrize(
    "layer",
    [
        Call("Linear", 50, 400),
        Call("Conv2d", 8, 400, 3, groups=2),
        Call("ConvTranspose2d", 8, 400, 3),
        Call("Embedding", 50, 40),
        Call("GRU", 20, 150),
        Call("MultiheadAttention", 256, 2, add_bias_kv=True),
        Call("BatchNorm2d", 3),
        Call("PReLU", 3),
    ],
    ids=str,
)
def test_layers_start_with_the_same_spread(layer):
    nk.manual_seed(0)
    torch.manual_seed(0)
    ours = layer.on(nn).state_dict()
    for name, reference in layer.on(torch.nn).state_dict().items():
        assert ours[name].dtype == reference.numpy().dtype
        assert np.abs(ours[name].numpy()).mean() == pytest.approx(
            np.abs(reference.numpy()).mean(), rel=0.12
        ), name
