"""Calls, traces, the tape and writes. They call each other, since a gradient or a write is a call too."""
