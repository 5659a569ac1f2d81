"""Times neureka-py beside its peers. Run `python -m benchmarks --help`."""
