"""The base class through which Tensor gets its methods.

`registry.add` sets each operation on it. Methods that are written by hand stand in classes marked `extends_tensor`,
in the layer whose work they do, so that Tensor imports none of those layers. The generated stub beside this file
lists both kinds for editors and type checkers.
"""


class Methods:
    """The registered operations, as methods."""
