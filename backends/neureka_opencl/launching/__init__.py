"""Launching kernels: choosing work sizes, setting arguments, and replaying the launches of a whole plan."""
