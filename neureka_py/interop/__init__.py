"""The names that programs written for numpy, PyTorch or the array API standard expect."""
