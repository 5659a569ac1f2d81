"""The intermediate representation: graphs, and the kernels that they become."""
