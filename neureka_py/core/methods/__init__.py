"""The methods of Tensor that need the engine. Importing a module here adds its methods."""

from neureka_py.core.methods import gradients, interchange, memory, numpy_protocols, operators, values, views

__all__ = ["gradients", "interchange", "memory", "numpy_protocols", "operators", "values", "views"]
