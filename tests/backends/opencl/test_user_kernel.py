import numpy as np
import pytest

import neureka_py as nk
from neureka_opencl.user_kernel import Local, UserKernel

SCALE = UserKernel("""
kernel void scale(global const float *x, global float *y, float factor, int shift) {
    size_t i = get_global_id(0);
    y[i] = factor * x[i] + shift;
}""")
SEVERAL = """
kernel void difference(global const float *a, global const float *b, global float *y) {
    size_t i = get_global_id(0);
    y[i] = a[i] - b[i];
}
kernel void reverse_groups(global uint *x, local uint *shared) {
    size_t i = get_local_id(0);
    shared[i] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = shared[get_local_size(0) - 1 - i];
}
kernel void product(global const float *a, global const float *b, global float *y, long inner) {
    size_t row = get_global_id(0), column = get_global_id(1), columns = get_global_size(1);
    float total = 1000.0f;
    for (long k = 0; k < inner; k++) total += a[row * inner + k] * b[k * columns + column];
    y[row * columns + column] = total;
}"""
DIFFERENCE, REVERSE, PRODUCT = (
    UserKernel(SEVERAL, name) for name in ("difference", "reverse_groups", "product")
)


@pytest.fixture
def x(opencl):
    return nk.arange(6.0, device=opencl).reshape(2, 3)


def test_a_direct_call_writes_its_tensor_on_the_device(x):
    y, transfers = x.zeros_like(), x.device.transfers
    SCALE(x, y, 2, 1)
    assert x.device.transfers == transfers
    assert y.tolist() == [[1, 3, 5], [7, 9, 11]]


def test_views_that_start_inside_a_buffer(x):
    SCALE(x[1, 1:], x[0, 1:], 10.0, 0)
    SCALE(x[1], x[1], -1.0, 0)
    assert x.tolist() == [[0, 40, 50], [-3, -4, -5]]


def test_constants_and_empty_tensors(x):
    y = nk.Tensor.like(x).all(0)
    SCALE(nk.Tensor.like(x).all(2), y, 3, 0, size=4)
    SCALE(x[:0], y[:0], 1, 0)
    assert y.tolist() == [[6, 6, 6], [6, 0, 0]]


def test_groups_and_local_memory(opencl):
    counts = nk.arange(4, dtype=nk.uint32, device=opencl)
    REVERSE(counts, Local(2), group=2)
    assert counts.tolist() == [1, 0, 3, 2]
    with pytest.raises(nk.DeviceMemoryError, match="local memory"):
        REVERSE(counts, Local(opencl.local_bytes), group=2)


def test_autograd_and_chains_notice_a_write_but_not_a_read(x):
    w = x.ones_like().requires_grad_()
    loss, pending = (w * x).sum(), x.chain().add_i(1)
    SCALE(x, x.zeros_like(), 2, 0)
    loss.backward(retain_graph=True)
    SCALE(x, x, 2, 0)
    with pytest.raises(nk.AutogradError, match="overwritten"):
        loss.backward()
    assert pending.run().tolist() == [[1, 2, 3], [4, 5, 6]]


def test_a_parameter_is_written_only_without_recording(x):
    w = x.clone().requires_grad_()
    with pytest.raises(nk.AutogradError, match="no_grad"):
        SCALE(x, w, 2, 0)
    with nk.no_grad():
        SCALE(x, w, 2, 0)
    assert w.tolist() == (2 * x).tolist()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda x: SCALE(x, x), nk.ArgumentError, "takes 4 arguments, not 2"),
        (lambda x: SCALE(x.int(), x, 1, 0), nk.DTypeError, "scale, parameter 'x'.*float32, not int32"),
        (lambda x: SCALE(x.T, x, 1, 0), nk.ArgumentError, "'x'.*contiguous"),
        (lambda x: SCALE(x, x[0].broadcast_to((2, 3)), 1, 0), nk.ArgumentError, "'y'.*contiguous"),
        (lambda x: SCALE(x[0], x[0].broadcast_to((2, 3))[0], 1, 0), nk.WriteError, "broadcast"),
        (lambda x: SCALE(x.numpy(), x, 1, 0), nk.ArgumentError, "Tensor, not ndarray"),
        (lambda x: SCALE(x, x, x, 0), nk.ArgumentError, "'factor'.*not Tensor"),
        (lambda x: SCALE(x, x, 1, 0.5), nk.ArgumentError, "'shift'.*not float"),
        (lambda x: SCALE(x, x, 1, 2**40), nk.NumberRangeError, "int32"),
        (lambda x: SCALE(x.cpu(), x, 1, 0), nk.DeviceError, "different devices"),
        (lambda x: SCALE(x.cpu(), x.cpu(), 1, 0), nk.DeviceError, "these lie on cpu"),
        (lambda x: SCALE(x, x, 1, 0, group=4), nk.ArgumentError, "multiple of group"),
        (lambda x: SCALE(x, x, 1, 0, size=-1), nk.ShapeError, "negative"),
        (lambda x: UserKernel(SEVERAL)(x), nk.ArgumentError, "name one of them"),
        (lambda x: UserKernel("kernel void f(global float *x) { x[0] = oops; }")(x), nk.DeviceError, "oops"),
        (lambda x: UserKernel("kernel void f(global float *x, float2 v) {}")(x, 1), nk.DTypeError, "float2"),
    ],
)
def test_mistakes_are_named_and_write_nothing(x, call, error, message):
    with pytest.raises(error, match=message):
        call(x)
    assert x.tolist() == [[0, 1, 2], [3, 4, 5]]


def test_it_implements_a_new_operation(x):
    agent = nk.ADAgent(lambda call, error, index: -error if index else error)
    with nk.registry.scope():
        nk.registry.add(nk.Operation("minus", arity=2, algorithms=[DIFFERENCE.algorithm()], ad_agent=agent))
        row = x[1].clone().requires_grad_()
        result = nk.evaluate("2 * minus(I[0], I[1])", x, row)
        result.sum().backward()
        assert result.tolist() == [[-6] * 3, [0] * 3]
        assert row.grad.tolist() == [-4] * 3
        assert x.T.chain().minus(1).run().tolist() == (x.numpy().T - 1).tolist()
        with pytest.raises(nk.DispatchError, match="parameter 'a' is a float"):
            x.int().minus(1)


def test_it_competes_for_a_built_in_operation(x):
    marked = PRODUCT.algorithm(
        size=lambda call: call.output.shape, arguments=lambda call: call.inputs[0].shape[1:]
    )
    with nk.registry.scope():
        nk.registry["matmul"].add_algorithm(marked)
        nk.registry["subtract"].add_algorithm(DIFFERENCE.algorithm())
        np.testing.assert_array_equal((x @ x.T).numpy(), x.numpy() @ x.numpy().T + 1000)
        assert (x.int() @ x.int().T)[0, 0].item() == 5
        assert (1 - x)[0].tolist() == [1, 0, -1]
        assert "subtract(Python int, float32[2, 3]) on" in (text := nk.explain(nk.subtract, 1, x))
        assert "difference scores 1" in text


def test_an_algorithm_may_not_write_its_inputs(x):
    with nk.registry.scope():
        nk.registry.add(nk.Operation("careless", arity=2, algorithms=[SCALE.algorithm()]))
        with pytest.raises(nk.ArgumentError, match="2 const pointers"):
            x.careless(x)
