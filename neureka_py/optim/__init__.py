"""Optimizers and schedules, with PyTorch's names, defaults and state. Each update is one fused pass."""

from neureka_py.optim import lr_scheduler
from neureka_py.optim.methods import SGD, Adagrad, Adam, AdamW, Custom, RMSprop
from neureka_py.optim.optimizer import Optimizer

AdaGrad, RMSProp = Adagrad, RMSprop

__all__ = [
    "SGD",
    "AdaGrad",
    "Adagrad",
    "Adam",
    "AdamW",
    "Custom",
    "Optimizer",
    "RMSProp",
    "RMSprop",
    "lr_scheduler",
]
