"""A program that uses `nn` and `optim`, for mypy and pyright. Each ignored line is a mistake that both must find."""

from collections.abc import Callable
from typing import assert_type

import neureka_py as nk
from neureka_py import Tensor, nn, optim
from neureka_py.nn import functional as F


class Tagger(nn.Module):
    scale: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("scale", nk.ones(4))
        self.lstm = nn.LSTM(3, 4, batch_first=True)
        self.blocks = nn.ModuleList(nn.Linear(4, 4) for _ in range(2))
        self.extras = nn.ModuleList()
        self.extras.append(nn.Dropout(0.1))
        self.heads = nn.ModuleDict({"tags": nn.Linear(4, 2), "norm": nn.LayerNorm(4)})
        nn.init.zeros_(self.blocks[0].bias)
        nn.init.orthogonal_(self.lstm.weight_hh_l0)

    def forward(self, x: Tensor, *, squash: bool = False) -> tuple[Tensor, int]:
        x, (h, _) = self.lstm(x)
        for block in [*self.blocks, *self.extras]:
            x = block(x) * self.scale
        return self.heads["tags"](F.tanh(x) if squash else x), len(h)


def calls(x: Tensor, plain: nn.Module) -> Callable[[Tensor], Tensor]:
    stack = nn.Sequential(nn.Linear(3, 2), nn.ReLU())
    assert_type(Tagger().to("cpu").eval()(x, squash=True), tuple[Tensor, int])
    assert_type(Tagger().blocks[0], nn.Linear)
    assert_type(plain(x, 1, mask=None), Tensor)
    assert_type(stack(x), Tensor)
    assert_type(stack[:1], nn.Sequential)
    assert_type(nn.Identity()(x), Tensor)
    assert_type(nn.MaxPool2d(2)(x), Tensor)
    assert_type(nn.CrossEntropyLoss(label_smoothing=0.1)(x, x), Tensor)
    assert_type(nn.GRU(3, 4)(x), tuple[Tensor, Tensor])
    assert_type(nn.LSTM(3, 4)(x), tuple[Tensor, tuple[Tensor, Tensor]])
    assert_type(nn.LSTMCell(3, 4)(x, (x, x)), tuple[Tensor, Tensor])
    assert_type(nn.MultiheadAttention(4, 2)(x, x, x), tuple[Tensor, Tensor | None])
    assert_type(nn.TransformerEncoderLayer(4, 2).self_attn, nn.MultiheadAttention)
    assert_type(nn.LeakyReLU().negative_slope, float)
    assert_type(nn.ParameterList([x])[0], nn.Parameter)
    assert_type(F.max_pool2d(x, 2), Tensor)
    assert_type(F.max_pool2d(x, 2, return_indices=True), tuple[Tensor, Tensor])
    assert_type(F.cross_entropy(x, [0, 1]), Tensor)
    return nn.Linear(3, 2) if stack[0].weight.ndim else stack


def optimizers(model: Tagger) -> None:
    optim.Adam(model.named_parameters(), lr=nk.tensor(0.1))
    groups = [{"params": model.lstm.parameters(), "lr": 0.1}, {"params": model.blocks.parameters()}]
    optimizer = optim.SGD(groups, momentum=0.9)
    assert_type(optim.lr_scheduler.StepLR(optimizer, 10).get_last_lr(), list[float])


def mistakes(x: Tensor, model: Tagger, plain: nn.Module) -> None:
    nn.Linaer(3, 2)  # type: ignore
    nn.Linear(3, 2, bais=False)  # type: ignore
    nn.Dropout(pp=0.1)  # type: ignore
    nn.ReLU(inplce=True)  # type: ignore
    nn.Tanh(1)  # type: ignore
    nn.LSTM(3, 4, batch_frist=True)  # type: ignore
    nn.GRUCell(3, 4, orignal=True)  # type: ignore
    nn.MSELoss()(x)  # type: ignore
    nn.Sequential([nn.ReLU()])  # type: ignore
    F.softmax(x, dimm=1)  # type: ignore
    F.conv2d(x, x, strid=2)  # type: ignore
    F.rleu(x)  # type: ignore
    print(model.wieght)  # type: ignore
    model(x, sqash=True)  # type: ignore
    plain(x).tanhh()  # type: ignore
    optim.Adam(model.parameters(), lrr=1)  # type: ignore
    optim.Adam(model)  # type: ignore
