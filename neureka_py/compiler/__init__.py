"""From a graph to a plan. It knows neither tensors nor the language, and asks each node's Primitive for the rest."""
