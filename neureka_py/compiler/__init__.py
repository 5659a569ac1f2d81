"""From traced calls to a Graph, and from a Graph to a fused Plan."""
