"""Reverse and forward differentiation, built from the AD agents."""
