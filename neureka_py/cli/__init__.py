"""The `neureka` command."""
