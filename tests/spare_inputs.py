import neureka_py as nk


def read_by(text, **inputs):
    """Those of `inputs` that an expression reads, for tests that share one set among several."""
    return {name: inputs[name] for name in nk.Function(text).names}
