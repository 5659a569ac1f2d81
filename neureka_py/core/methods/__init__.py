"""The methods of Tensor that need the engine."""
