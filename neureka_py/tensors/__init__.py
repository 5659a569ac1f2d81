"""The Tensor, its memory layout, views and writes."""
