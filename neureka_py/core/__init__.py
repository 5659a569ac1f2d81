"""Tensors and all that happens when an operation is called on them. Each folder uses those before it:

`tensors`, `registry`, `engine`, `methods`.
"""
