"""Writing OpenCL C, for fused kernels and from the templates in `kernels/`. It needs no device."""
