"""The training steps of `networks`, as JAX's users write them: one jitted function with donated state."""

from __future__ import annotations

from benchmarks.harness import peer


def training(name, weights, batch, labels):
    jax = peer("jax")
    jnp = jax.numpy

    def dense(w, prefix, x):
        return x @ w[f"{prefix}.weight"].T + w[f"{prefix}.bias"]

    def mlp(w, x, layers=None):
        *hidden, last = layers or dict.fromkeys(key.partition(".")[0] for key in w)
        for layer in hidden:
            x = jax.nn.relu(dense(w, layer, x))
        return dense(w, last, x)

    def cnn(w, x):
        x = x.transpose(0, 2, 3, 1)
        for layer in "03":
            x = jax.lax.conv_general_dilated(
                x, w[f"{layer}.weight"], (1, 1), "SAME", None, None, ("NHWC", "OIHW", "NHWC")
            )
            count, height, width, channels = x.shape
            x = (
                jax.nn.relu(x + w[f"{layer}.bias"])
                .reshape(count, height // 2, 2, width // 2, 2, channels)
                .max((2, 4))
            )
        return mlp(w, x.transpose(0, 3, 1, 2).reshape(len(x), -1), "79")

    def lstm(w, x):
        def cell(state, projected):
            i, f, g, o = jnp.split(projected + state[0] @ w["body.weight_hh_l0"].T, 4, -1)
            c = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(g)
            h = jax.nn.sigmoid(o) * jnp.tanh(c)
            return (h, c), h

        projected = x.swapaxes(0, 1) @ w["body.weight_ih_l0"].T + w["body.bias_ih_l0"] + w["body.bias_hh_l0"]
        return jax.lax.scan(cell, (jnp.zeros_like(x[:, 0]),) * 2, projected)[1].swapaxes(0, 1)

    def transformer(w, x):
        def normalised(prefix, x):
            return jax.nn.standardize(x, epsilon=1e-5) * w[f"{prefix}.weight"] + w[f"{prefix}.bias"]

        for layer in ("body.0", "body.1"):
            packed = x @ w[f"{layer}.self_attn.in_proj_weight"].T + w[f"{layer}.self_attn.in_proj_bias"]
            heads = jnp.split(packed.reshape(*x.shape[:2], 12, -1), 3, 2)
            attended = jax.nn.dot_product_attention(*heads).reshape(x.shape)
            x = normalised(f"{layer}.norm1", x + dense(w, f"{layer}.self_attn.out_proj", attended))
            x = normalised(f"{layer}.norm2", x + mlp(w, x, (f"{layer}.linear1", f"{layer}.linear2")))
        return x

    def loss_of(w, x, labels):
        body = {"CNN": cnn, "LSTM": lstm, "transformer": transformer}.get(name.split()[0], mlp)
        logits = (
            dense(w, "head", body(w, w["embedding.weight"][x])).reshape(len(labels), -1)
            if "head.bias" in w
            else body(w, x)
        )
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), labels[:, None], 1).mean()

    def step(state, x, labels):
        w, mean, spread, count = state
        loss, gradients = jax.value_and_grad(loss_of)(w, x, labels)
        count = count + 1
        mean = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, mean, gradients)
        spread = jax.tree.map(lambda v, g: 0.999 * v + 0.001 * g * g, spread, gradients)
        rate = 1e-5 * jnp.sqrt(1 - 0.999**count) / (1 - 0.9**count)
        w = jax.tree.map(lambda p, m, v: p - rate * m / (jnp.sqrt(v) + 1e-8), w, mean, spread)
        return (w, mean, spread, count), loss

    state = (
        *(jax.tree.map(make, weights) for make in (jnp.array, jnp.zeros_like, jnp.zeros_like)),
        jnp.float32(0),
    )
    compiled, arrays = jax.jit(step, donate_argnums=0), (jnp.asarray(batch), jnp.asarray(labels))

    def run():
        nonlocal state
        state, loss = compiled(state, *arrays)
        return loss.block_until_ready()

    return run
