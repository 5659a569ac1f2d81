"""The scoreboard: neureka-py beside its peers. Run `python -m benchmarks --help`.

Each module of `benchmarks.command.FAMILIES` yields `Case`s. `measuring` turns a case into a `Row`, with the help
of `checking`, `memory`, `timing` and `limits`. `results` keeps the rows, and `report` and `chart` show them.
"""
