"""Add a primitive with its own numpy form, OpenCL kernel and AD agent, then fit a shape with it.

python examples/custom_operation.py
"""

import argparse

import numpy as np
from tqdm import tqdm

import neureka_py as nk
from neureka_opencl.user_kernel import UserKernel

KERNEL = UserKernel("""
kernel void distances(global const float *a, global const float *b, global float *result, int width)
{
  const long i = get_global_id(0), j = get_global_id(1);
  float total = 0.0f;
  for (int k = 0; k < width; k++) {
    const float gap = a[i * width + k] - b[j * width + k];
    total += gap * gap;
  }
  result[i * get_global_size(1) + j] = total;
}
""")


def rule(a: nk.Tensor, b: nk.Tensor):
    """The squared distance from each row of `a` to each row of `b`."""
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1]:
        raise nk.ShapeError(f"it takes two matrices of one width, not {a.shape} and {b.shape}")
    return (len(a), len(b)), np.result_type(a.dtype, b.dtype)


def with_numpy(call):
    a, b = (each.numpy() for each in call.inputs)
    return nk.tensor(((a[:, None] - b) ** 2).sum(-1), device=call.device)


def reverse(call, error, index):
    """The error of one input. It is written in registered operations, so it serves every device."""
    own, other = call.inputs[index], call.inputs[1 - index]
    error = error.T if index else error
    return 2 * (own * error.sum(1, keepdims=True) - error @ other)


DISTANCES = nk.Operation(
    "distances",
    rule=rule,
    algorithms=[
        nk.Algorithm("numpy", implementations={"cpu": with_numpy}),
        KERNEL.algorithm(
            size=lambda call: call.output.shape, arguments=lambda call: [call.inputs[0].shape[1]]
        ),
    ],
    ad_agent=nk.ADAgent(reverse),
)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--steps", type=int, default=200)
    options = parser.parse_args(arguments)
    device = nk.device(options.device)
    print(f"Running on {device}: {device.name}")

    nk.manual_seed(0)
    angles = nk.linspace(0, 2 * np.pi, 500, device=device)
    circle = nk.stack([angles.cos(), angles.sin()], axis=1)
    points = (0.1 * nk.randn(12, 2, device=device)).requires_grad_()
    optimizer = nk.optim.Adam([points], lr=0.05)

    with nk.registry.scope():
        nk.registry.add(DISTANCES)
        nk.gradcheck(DISTANCES, [circle[:3].to("cpu"), points.detach().to("cpu")], order=2)
        print(nk.explain(nk.Function("distances(I[0], I[1])"), circle, points.detach()))

        # How far each set is from its nearest neighbours in the other.
        mismatch = nk.Function("d = distances(I[0], I[1]); mean(min(d, axis=0)) + mean(min(d, axis=1))")
        for _ in tqdm(range(options.steps), "fitting"):
            optimizer.zero_grad()
            mismatch(circle, points).backward()
            optimizer.step()

    radii = np.hypot(*points.numpy().T)
    print(f"The points have spread over the unit circle, at radii of {radii.min():.3f} to {radii.max():.3f}.")
    return radii


if __name__ == "__main__":
    main()
