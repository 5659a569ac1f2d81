"""Layers, losses and initialisers, with PyTorch's names, arguments and state_dict layouts."""

# ruff: noqa: F401

from neureka_py.base.errors import StateDictError
from neureka_py.nn import functional, init, utils
from neureka_py.nn.attention import MultiheadAttention
from neureka_py.nn.containers import ModuleDict, ModuleList, ParameterDict, ParameterList, Sequential
from neureka_py.nn.convolution import Conv1d, Conv2d, ConvTranspose1d, ConvTranspose2d
from neureka_py.nn.dense import Embedding, Expression, Linear, PReLU, SparseLinear, TiedLinear
from neureka_py.nn.losses import (
    BCELoss,
    BCEWithLogitsLoss,
    CrossEntropyLoss,
    HuberLoss,
    KLDivLoss,
    L1Loss,
    MSELoss,
    NLLLoss,
    SmoothL1Loss,
)
from neureka_py.nn.module import Module
from neureka_py.nn.normalization import BatchNorm1d, BatchNorm2d, GroupNorm, LayerNorm, RMSNorm
from neureka_py.nn.parameter import Parameter
from neureka_py.nn.recurrent import GRU, LSTM, RNN, GRUCell, LSTMCell, PeepholeLSTM, PeepholeLSTMCell, RNNCell
from neureka_py.nn.stateless import (
    ELU,
    GELU,
    GLU,
    SELU,
    AdaptiveAvgPool1d,
    AdaptiveAvgPool2d,
    AdaptiveMaxPool1d,
    AdaptiveMaxPool2d,
    AvgPool1d,
    AvgPool2d,
    Dropout,
    Dropout2d,
    Flatten,
    Hardtanh,
    Identity,
    LeakyReLU,
    LogSigmoid,
    LogSoftmax,
    MaxPool1d,
    MaxPool2d,
    ReLU,
    ReLU6,
    Sigmoid,
    SiLU,
    Softmax,
    Softplus,
    Softsign,
    Tanh,
    Unflatten,
)
from neureka_py.nn.transformer import (
    Transformer,
    TransformerDecoder,
    TransformerDecoderLayer,
    TransformerEncoder,
    TransformerEncoderLayer,
)
