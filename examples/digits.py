"""Train a classifier, written as expression strings, on scikit-learn's 1,797 handwritten digits."""

import argparse

import numpy as np
from sklearn.datasets import load_digits
from tqdm import trange

import neureka_py as nk

BATCH = 64

NETWORK = "relu(x @ w1 + b1) @ w2 + b2"
loss_of = nk.Function(f"-mean(sum(targets * log_softmax({NETWORK}), axis=1))")
accuracy_of = nk.Function(f"mean(argmax({NETWORK}, axis=1) == labels)")
descend = nk.Function("velocity <- 0.9 * velocity + Ig[0]; I[0] <- I[0] - rate * velocity")


def train(device, epochs):
    """The share of held-out digits that the trained network gets right."""
    digits = load_digits()
    order = np.random.default_rng(0).permutation(len(digits.target))
    pixels, labels = nk.tensor(digits.data[order] / 16, nk.float32, device), digits.target[order]
    targets, held_out = nk.tensor(np.eye(10)[labels], nk.float32, device), 22 * BATCH

    nk.manual_seed(0)
    shapes = {"w1": (64, 128), "b1": (128,), "w2": (128, 10), "b2": (10,)}
    weights = {
        name: (0.1 * nk.randn(shape, device=device)).requires_grad_() for name, shape in shapes.items()
    }
    velocities = {name: nk.zeros_like(weight) for name, weight in weights.items()}

    progress = trange(epochs, desc="epoch")
    for epoch in progress:
        for start in range(0, held_out, BATCH):
            rows = slice(start, start + BATCH)
            loss = loss_of(x=pixels[rows], targets=targets[rows], **weights)
            loss.backward()
            for name, weight in weights.items():
                descend(weight, velocity=velocities[name], rate=0.2 * (1 - epoch / epochs))
                weight.grad = None
        progress.set_postfix(loss=f"{loss:.4f}")
    return accuracy_of(x=pixels[held_out:], labels=labels[held_out:], **weights).item()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="cpu, gpu, opencl... By default the best present")
    parser.add_argument("--epochs", type=int, default=30)
    options = parser.parse_args()
    try:
        device = nk.device(options.device)
    except nk.DeviceError as error:
        parser.exit(1, f"{error}\n")
    print(f"Training on {device}: {device.name}")
    print(f"Held-out accuracy: {train(device, options.epochs):.1%}")
