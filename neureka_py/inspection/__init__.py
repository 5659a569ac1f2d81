"""Looking at a call's algorithms and kernels."""
