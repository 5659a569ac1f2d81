"""For each layer and function that PyTorch also has: its least call, and other values for its parameters."""

from dataclasses import dataclass, field

import numpy as np
from torch_reference import Fixed, normal


@dataclass
class Made:
    """A value that each library makes for itself."""

    make: object


@dataclass
class Case:
    """`least` goes into every call. `others` replaces OTHERS, where a dict sets several parameters at once."""

    least: dict = field(default_factory=dict)
    others: dict = field(default_factory=dict)
    batch_axis: int = 0


def fixed(array):
    return np.array(array).view(Fixed)


def hiding(*shape):
    """True here and there, but nowhere for the first key."""
    return (normal(*shape) > 0) & (np.arange(shape[-1]) > 0)


ROWS, SEQUENCES, IMAGES = 3 * normal(4, 4), 3 * normal(3, 4, 6), 3 * normal(2, 4, 5, 6)
SHARES, POSITIVE = 1 / (1 + np.exp(normal(4, 4, seed=1))), np.abs(normal(4)) + 0.1
CLASSES = np.array([0, 3, 2, 2])
STEPS, MEMORY = normal(3, 2, 4), normal(5, 2, 4)
CAUSAL = ~np.tri(3, dtype=bool)


def masks(*shape):
    return [hiding(*shape), fixed(np.where(hiding(*shape), -np.inf, normal(*shape)))]


def block(kind):
    return Made(lambda library: getattr(library.nn, f"Transformer{kind}Layer")(4, 2, 3, 0.0))


def stack(kind):
    return Made(lambda library: getattr(library.nn, f"Transformer{kind}")(block(kind).make(library), 1))


OTHERS = {
    **{name: [True] for name in ("inplace", "ceil_mode", "return_indices", "log_target", "bidirectional")},
    **{name: [True] for name in ("batch_first", "norm_first", "add_bias_kv", "add_zero_attn", "sparse")},
    **{name: [True] for name in ("scale_grad_by_freq", "_freeze")},
    **{name: [False] for name in ("bias", "affine", "elementwise_affine", "track_running_stats")},
    **{name: [False] for name in ("size_average", "reduce", "need_weights", "average_attn_weights")},
    **{name: [False] for name in ("enable_nested_tensor", "mask_check")},
    **{
        name: [0.3]
        for name in ("alpha", "negative_slope", "init", "delta", "layer_norm_eps", "label_smoothing")
    },
    **{name: [2] for name in ("stride", "dilation", "groups", "num_layers", "proj_size", "_stacklevel")},
    **{name: [-0.3] for name in ("min_val", "min_value")},
    **{name: [0.7] for name in ("max_val", "max_value", "scale", "max_norm")},
    **{
        name: [1.0] for name in ("dropout", "dropout_p")
    },  # The one probability that leaves nothing to chance.
    "device": ["cpu"],
    "dtype": [Made(lambda library: library.float64)],
    "eps": [5.1],
    "dim": [0, -2],
    "padding": [1],
    "padding_mode": [{"padding_mode": mode, "padding": 2} for mode in ("reflect", "replicate", "circular")],
    "output_padding": [{"output_padding": 1, "stride": 2}],
    "count_include_pad": [{"count_include_pad": False, "padding": 1}],
    "divisor_override": [3],
    "momentum": [0.3],
    "padding_idx": [2, -1],
    "norm_type": [{"norm_type": 1.0, "max_norm": 0.7}],
    "approximate": ["tanh"],
    "beta": [0.3],
    "threshold": [0.3],
    "reduction": ["sum", "none"],
    "ignore_index": [2],
    "weight": [fixed(POSITIVE)],
    "pos_weight": [fixed(POSITIVE)],
    "nonlinearity": ["relu"],
    "activation": ["gelu", Made(lambda library: library.nn.functional.silu)],
    "norm": [Made(lambda library: library.nn.LayerNorm(4))],
    **{name: [*masks(3, 3), *masks(4, 3, 3)] for name in ("src_mask", "mask", "tgt_mask")},
    **{name: masks(2, 3) for name in ("src_key_padding_mask", "tgt_key_padding_mask")},
    "memory_mask": masks(3, 5),
    "memory_key_padding_mask": masks(2, 5),
    "tgt_is_causal": [{"tgt_is_causal": True, "tgt_mask": CAUSAL}],
    "memory_is_causal": [{"memory_is_causal": True, "memory_mask": ~np.tri(3, 5, dtype=bool)}],
}

FUNCTIONS, LAYERS = {}, {}


def both(function, layer, inputs, settings=None, **others):
    """A function, and the layer without parameters that stands for it."""
    FUNCTIONS[function] = Case(inputs | (settings or {}), others)
    LAYERS[layer] = Case(settings or {}, others), Case(inputs, others)


def layer(name, settings, inputs, others=None, batch_axis=0, **forward_others):
    LAYERS[name] = Case(settings, others or {}), Case(inputs, forward_others, batch_axis)


def function(name, least, **others):
    FUNCTIONS[name] = Case(least, others)


# Activations

for name in (
    "ReLU",
    "ReLU6",
    "ELU",
    "SELU",
    "SiLU",
    "GELU",
    "GLU",
    "Sigmoid",
    "LogSigmoid",
    "Tanh",
    "Softsign",
):
    both(name.lower(), name, {"input": 2 * ROWS})
both("hardtanh", "Hardtanh", {"input": ROWS})
both("softplus", "Softplus", {"input": ROWS})
both("leaky_relu", "LeakyReLU", {"input": ROWS})
NARROWED = [{"dtype": Made(lambda library: library.float32), "input": fixed(ROWS)}]
both("softmax", "Softmax", {"input": ROWS}, dtype=NARROWED)
both("log_softmax", "LogSoftmax", {"input": ROWS}, dtype=NARROWED)
both("dropout", "Dropout", {"input": ROWS}, {"p": 1.0}, p=[0.0], training=[False])
both("dropout2d", "Dropout2d", {"input": IMAGES}, {"p": 1.0}, p=[0.0], training=[False])
function("prelu", {"input": IMAGES, "weight": normal(4)}, weight=[normal(1)])
layer("PReLU", {}, {"input": IMAGES}, {"num_parameters": [4]})

# Dense layers and shapes

function("linear", {"input": ROWS, "weight": normal(3, 4)}, bias=[normal(3)], weight=[normal(4)])
layer("Linear", {"in_features": 4, "out_features": 3}, {"input": ROWS})
function(
    "embedding",
    {"input": CLASSES, "weight": fixed(ROWS)},
    weight=[ROWS],
    scale_grad_by_freq=[{"scale_grad_by_freq": True, "weight": ROWS}],
    padding_idx=[{"padding_idx": k, "weight": ROWS} for k in (2, -1)],
)
layer("Embedding", {"num_embeddings": 4, "embedding_dim": 4}, {"input": CLASSES}, {"_weight": [ROWS]})
function("one_hot", {"tensor": CLASSES}, num_classes=[6])
function(
    "pad",
    {"input": IMAGES, "pad": (1, 2, 3, 0)},
    pad=[
        (1, -2),
        (0, 0),
        {"pad": (0, 0, 0, 0), "mode": "reflect"},
        {"pad": (-1, 2, 1, -2), "mode": "replicate"},
    ],
    mode=["reflect", "replicate", "circular"],
    value=[0.1, -np.inf],
)
layer("Identity", {}, {"input": ROWS})
layer("Flatten", {}, {"input": IMAGES}, {"start_dim": [0, -1], "end_dim": [2]})
layer("Unflatten", {"dim": -1, "unflattened_size": (2, -1)}, {"input": IMAGES}, {"dim": [1]})

# Convolution and pooling

for axes, x in ((1, SEQUENCES), (2, IMAGES)):
    kernel, uneven = (3, 2)[-axes:], (1, 2)[-axes:]
    channels = {"in_channels": 4, "out_channels": 2, "kernel_size": kernel}
    spacing = {"stride": [2, uneven], "dilation": [2, uneven], "padding": [1, uneven]}
    named = spacing | {"padding": [1, uneven, "same", "valid"]}
    halves = {"groups": 2, "weight": normal(4, 2, *kernel)}
    filters = {"input": x, "weight": normal(4, 4, *kernel)}
    function(f"conv{axes}d", filters, bias=[normal(4)], groups=[halves], **named)
    function(f"conv_transpose{axes}d", filters, bias=[normal(4)], **spacing)
    layer(f"Conv{axes}d", channels, {"input": x}, named)
    layer(
        f"ConvTranspose{axes}d",
        channels | {"stride": 2},
        {"input": x},
        spacing | {"stride": [3], "padding_mode": []},
        output_size=[(12, 13)[-axes:]],
    )
    window = {
        "kernel_size": [1, 5, kernel],
        "stride": [1, uneven],
        "ceil_mode": [{"ceil_mode": True, "stride": 2}],
    }
    indices = [True, {"return_indices": True, "padding": 1, "stride": 2}]
    both(
        f"max_pool{axes}d",
        f"MaxPool{axes}d",
        {"input": x},
        {"kernel_size": 3},
        return_indices=indices,
        **window,
    )
    both(f"avg_pool{axes}d", f"AvgPool{axes}d", {"input": x}, {"kernel_size": 3}, **window)
    for kind in ("Max", "Avg"):
        sizes = [1, 7, x.shape[2:], *[(None, 3)] * (axes - 1)]
        both(
            f"adaptive_{kind.lower()}_pool{axes}d",
            f"Adaptive{kind}Pool{axes}d",
            {"input": x},
            {"output_size": 4},
            output_size=sizes,
        )
    layer(f"BatchNorm{axes}d", {"num_features": 4}, {"input": x}, {"momentum": [0.3, 0.0, None]})

# Normalisation

AFFINE = {"weight": [normal(4)], "bias": [normal(4, seed=1)]}
function("layer_norm", {"input": ROWS, "normalized_shape": (4,)}, normalized_shape=[(4, 4)], **AFFINE)
function("rms_norm", {"input": ROWS, "normalized_shape": (4,)}, normalized_shape=[(4, 4)], **AFFINE)
function(
    "group_norm",
    {"input": IMAGES, "num_groups": 2},
    num_groups=[1, 4],
    weight=AFFINE["weight"],
    bias=[{name: x for name, (x,) in AFFINE.items()}],
)
function(
    "batch_norm",
    {"input": IMAGES, "running_mean": fixed(normal(4)), "running_var": fixed(POSITIVE)},
    training=[True, {"training": True, "running_mean": None, "running_var": None}],
    momentum=[{"momentum": 0.3, "training": True}],
    **AFFINE,
)
function(
    "normalize",
    {"input": ROWS},
    p=[1, 3.5, np.inf],
    dim=[0, (0, 1)],
    out=[{"input": fixed(ROWS), "out": fixed(SHARES)}],
)
function("cosine_similarity", {"x1": ROWS, "x2": normal(4, 4, seed=2)}, x2=[normal(1, 4), normal(4, 1)])
layer("LayerNorm", {"normalized_shape": 4}, {"input": ROWS}, {"normalized_shape": [[4, 4]]})
layer("RMSNorm", {"normalized_shape": 4}, {"x": ROWS}, {"normalized_shape": [[4, 4]]})
layer("GroupNorm", {"num_groups": 2, "num_channels": 4}, {"input": IMAGES})

# Losses

PAIR = {"input": ROWS, "target": SHARES}
both("mse_loss", "MSELoss", PAIR, weight=[fixed(SHARES)])
both("l1_loss", "L1Loss", PAIR, weight=[fixed(SHARES)])
both("huber_loss", "HuberLoss", PAIR, weight=[fixed(SHARES)])
both("smooth_l1_loss", "SmoothL1Loss", PAIR, beta=[0.3, 0.0])
both("kl_div", "KLDivLoss", PAIR, reduction=["sum", "none", "batchmean"])
both("binary_cross_entropy", "BCELoss", {"input": SHARES.T.copy(), "target": SHARES})
both("binary_cross_entropy_with_logits", "BCEWithLogitsLoss", PAIR)
IGNORED = [
    np.array([0, -100, 2, -100]),
    np.full(4, -100),
    {"input": IMAGES, "target": np.arange(60).reshape(2, 5, 6) % 4},
]
both("nll_loss", "NLLLoss", {"input": ROWS, "target": CLASSES}, target=IGNORED)
both(
    "cross_entropy",
    "CrossEntropyLoss",
    {"input": ROWS, "target": CLASSES},
    target=[*IGNORED, SHARES, {"target": SHARES, "ignore_index": 2}],
)

# Recurrence and attention

SIZES = {"input_size": 4, "hidden_size": 3}
for name in ("RNN", "GRU", "LSTM"):
    h, c = normal(1, 2, 3), normal(1, 2, 3, seed=1)
    layers = {"dropout": [{"dropout": 1.0, "num_layers": 2}]}
    layer(name, SIZES, {"input": STEPS}, layers, 1, hx=[(h, c) if name == "LSTM" else h])
    layer(f"{name}Cell", SIZES, {"input": STEPS[0]}, hx=[(h[0], c[0]) if name == "LSTM" else h[0]])

ALL_HIDDEN = np.arange(3)[:, None] == np.ones(5)
function(
    "scaled_dot_product_attention",
    {"query": normal(2, 4, 3, 4), "key": normal(2, 4, 5, 4), "value": normal(2, 4, 5, 2)},
    attn_mask=[
        ~hiding(3, 5),
        ~hiding(2, 1, 1, 5),
        normal(4, 3, 5),
        ~ALL_HIDDEN,
        np.where(ALL_HIDDEN, -np.inf, 0),
    ],
    key=[{"key": normal(2, 4, 0, 4), "value": normal(2, 4, 0, 2)}],
    is_causal=[True],
    enable_gqa=[{"enable_gqa": True, "key": normal(2, 2, 5, 4), "value": normal(2, 2, 5, 2)}],
)
layer(
    "MultiheadAttention",
    {"embed_dim": 4, "num_heads": 2},
    {"query": STEPS, "key": MEMORY, "value": normal(5, 2, 4, seed=1)},
    {
        "kdim": [{"kdim": 3, "key": normal(5, 2, 3)}],
        "vdim": [{"vdim": 3, "value": normal(5, 2, 3)}],
        "batch_first": [{"batch_first": True, "key": STEPS, "value": STEPS}],
        "add_bias_kv": [True, {"add_bias_kv": True, "add_zero_attn": True, "attn_mask": hiding(3, 5)}],
    },
    1,
    key_padding_mask=masks(2, 5),
    attn_mask=[*masks(3, 5), *masks(4, 3, 5), {"attn_mask": ALL_HIDDEN, "need_weights": False}],
    is_causal=[{"is_causal": True, "attn_mask": ~np.tri(3, 5, dtype=bool)}],
)
BLOCK = {"d_model": 4, "nhead": 2, "dim_feedforward": 3, "dropout": 0.0}
WIDER = {"dim_feedforward": [5]}
layer(
    "TransformerEncoderLayer",
    BLOCK,
    {"src": STEPS},
    WIDER,
    1,
    is_causal=[{"is_causal": True, "src_mask": CAUSAL}],
)
layer(
    "TransformerDecoderLayer",
    BLOCK,
    {"tgt": STEPS, "memory": MEMORY},
    WIDER | {"batch_first": [{"batch_first": True, "memory": normal(3, 5, 4)}]},
    1,
)
layer(
    "TransformerEncoder",
    {"encoder_layer": block("Encoder"), "num_layers": 1},
    {"src": STEPS},
    {},
    1,
    is_causal=[{"is_causal": True, "mask": CAUSAL}],
)
layer(
    "TransformerDecoder",
    {"decoder_layer": block("Decoder"), "num_layers": 1},
    {"tgt": STEPS, "memory": MEMORY},
    {},
    1,
)
layer(
    "Transformer",
    BLOCK | {"num_encoder_layers": 1, "num_decoder_layers": 1},
    {"src": MEMORY, "tgt": STEPS},
    WIDER
    | {"d_model": [{"d_model": 2, "src": normal(5, 2, 2), "tgt": normal(3, 2, 2)}], "nhead": [1]}
    | {"num_encoder_layers": [2], "num_decoder_layers": [2]}
    | {"custom_encoder": [stack("Encoder")], "custom_decoder": [stack("Decoder")]}
    | {"batch_first": [{"batch_first": True, "src": normal(3, 5, 4)}]},
    1,
    src_mask=masks(5, 5),
    src_key_padding_mask=masks(2, 5),
    src_is_causal=[{"src_is_causal": True, "src_mask": ~np.tri(5, dtype=bool)}],
)
