"""The results as Markdown."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks import growth
from benchmarks.results import Results, Row
from benchmarks.targets import ANY_ROW, STEP_MEMORY, TARGETS, Target

START, END = "<!-- scoreboard -->", "<!-- end of scoreboard -->"
_LEANEST_PEER = Target("", 1, figure="peak_bytes")


def markdown(results: Results, verbose: bool = False, chart: str = "") -> str:
    """`verbose` adds every peer's time to the rows. `chart` is the name of an image to show."""
    devices, rows = list(results.devices), list(results.rows.values())
    compared = [row for row in rows if row.group != growth.GROUP]
    sections = {
        "Machine": _machine(results),
        "Targets": _targets(compared) + (f"\n\n![Each row's ratio, by group]({chart})" if chart else ""),
        "Growth": _growth([row for row in rows if row.group == growth.GROUP], devices),
        "Memory of compiled steps": _memory([row for row in rows if STEP_MEMORY in row.targets], devices),
        "All rows, the worst first": _rows(compared, devices, verbose),
        "Faults": "\n".join(f"- {row.key}: {fault}" for row in rows for fault in faults(row)),
    }
    return "\n\n".join(f"## {title}\n\n{text}" for title, text in sections.items() if text)


def publish(text: str, page: Path) -> None:
    """Replace what lies between the page's two marks."""
    before, _, rest = page.read_text("utf-8").partition(START)
    _, end, after = rest.partition(END)
    if not end:
        raise ValueError(f"{page} needs the line {START} and, after it, {END}")
    page.write_text(f"{before}{START}\n\n{text}\n\n{END}{after}", "utf-8")


def progress(row: Row, verbose: bool) -> str:
    shown = row.seconds if verbose else [*row.devices, row.best_peer()]
    times = ", ".join(f"{name} {_duration(row.seconds[name])}" for name in shown if name in row.seconds)
    return f"{_times(row.ratio())} {times}".strip()


def faults(row: Row) -> list[str]:
    return [f"{'WRONG: ' * (name in row.devices)}{name} {fault}" for name, fault in row.faults.items()]


def _machine(results: Results) -> str:
    commands = sorted({row.command for row in results.rows.values()})
    lines = [
        f"Processor: {results.processor}",
        *(f"`{key}`: {name}" for key, name in results.devices.items()),
        f"Versions: {', '.join(f'{name} {version}' for name, version in results.versions.items())}",
        f"Command: {', '.join(f'`{command}`' for command in commands)}",
    ]
    return "\n".join(f"- {line}" for line in lines)


def _targets(rows: list[Row]) -> str:
    def line(target: Target) -> list[str]:
        members = [row for row in rows if target is ANY_ROW or target in row.targets]
        ratios = {row.key: ratio for row in members if (ratio := row.ratio(target))}
        aim = f"{target.ratio:g}x {' and '.join(target.peers) or 'the fastest peer'}"
        if not ratios:
            return [target.work, aim, "", "", "", "not measured"]
        worst, reached = min(ratios, key=ratios.__getitem__), sum(r >= target.ratio for r in ratios.values())
        is_met = reached == len(ratios) and not any(row.is_wrong for row in members)
        unmeasured = len(members) - len(ratios)
        return [
            target.work,
            aim,
            _times(statistics.geometric_mean(ratios.values())),
            f"{_times(ratios[worst])}, {worst}",
            _joined(f"{reached} of {len(ratios)}", f"{unmeasured} not compared" if unmeasured else ""),
            "met" if is_met else "**missed**",
        ]

    header = ["work", "target", "geometric mean", "worst row", "rows that reach it", "verdict"]
    note = "A ratio is the peer's figure over ours, on our faster backend unless one is named. Below 1x is a loss."
    return _table(f"{note}\nA target is met when all its rows reach it.", header, map(line, TARGETS))


def _growth(rows: list[Row], devices: list[str]) -> str:
    def cell(small: Row, large: Row, device: str) -> str:
        before, after = small.seconds.get(device), large.seconds.get(device)
        return (
            f"{_duration(before)} to {_duration(after)}, **{after / before:.1f}x**"
            if before and after
            else ""
        )

    series: dict[str, dict[str, Row]] = {}
    for row in rows:
        name, _, size = row.name.rpartition(": ")
        series.setdefault(name, {})[size] = row
    lines = [
        [name, " to ".join(pair), *(cell(*pair.values(), device) for device in devices)]
        for name, pair in series.items()
        if len(pair) == 2
    ]
    note = "Ten times the work should take no more than ten times as long."
    return _table(note, ["ten times the", "sizes", *map(_code, devices)], lines)


def _memory(rows: list[Row], devices: list[str]) -> str:
    lines = [[row.name, *(_size(row.peak_bytes.get(name)) for name in ("torch", *devices))] for row in rows]
    note = (
        "The most that arrays hold during a step, with the weights and the optimizer's state. On `cpu` this\n"
        "includes freed blocks that the pool keeps for the next step, and Python's own temporary objects."
    )
    return _table(note, ["step", "torch", *map(_code, devices)], lines)


def _rows(rows: list[Row], devices: list[str], verbose: bool) -> str:
    def ours(row: Row, device: str) -> str:
        if device in row.faults:
            return "**WRONG**"
        return _joined(_duration(row.seconds.get(device)), _times(row.ratio(device=device)))

    def line(row: Row) -> list[str]:
        peers = [name for name in row.seconds if name not in row.devices] if verbose else [row.best_peer()]
        named = [each for each in row.targets if each.peers and each.figure == "seconds" and row.ratio(each)]
        leanest = row.best_peer(_LEANEST_PEER)
        return [
            row.key,
            _times(row.ratio(), "**"),
            _joined(*(f"{name} {_duration(row.seconds[name])}" for name in peers if name)),
            *(ours(row, device) for device in devices),
            _duration(row.limit_seconds),
            _joined(*(f"{_times(row.ratio(each))} {row.best_peer(each)}" for each in named)),
            _joined(
                _size(row.peak_bytes.get(row.best_device() or "")),
                f"{leanest} {_size(row.peak_bytes[leanest])}" if leanest else "",
            ),
        ]

    header = ["case", "ratio", "peers" if verbose else "fastest peer", *map(_code, devices)]
    note = (
        "The limit is the time of the case's least memory traffic at the measured speed of a copy of that size, or\n"
        "of its products at the measured speed of a large one. Peak memory includes the inputs: ours on the fastest\n"
        "device, then the lesser of numpy's and PyTorch's."
    )
    ranked = sorted(rows, key=lambda row: 0 if row.is_wrong else row.ratio() or float("inf"))
    return _table(note, [*header, "limit", "beside its target's peer", "peak memory"], map(line, ranked))


def _table(note: str, header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    body = [f"| {' | '.join(line)} |" for line in lines]
    return (
        "\n".join([note, "", f"| {' | '.join(header)} |", "|---" * len(header) + "|", *body]) if body else ""
    )


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def _code(text: str) -> str:
    return f"`{text}`"


def _times(ratio: float | None, emphasis: str = "") -> str:
    return f"{emphasis}{ratio:.{2 if ratio >= 0.1 else 3}f}x{emphasis}" if ratio else ""


def _duration(seconds: float | None) -> str:
    return _in_units(seconds, {"s": 1, "ms": 1e-3, "us": 1e-6})


def _size(count: int | None) -> str:
    return _in_units(count, {"GB": 1e9, "MB": 1e6, "kB": 1e3, "B": 1})


def _in_units(amount: float | None, units: dict[str, float]) -> str:
    if amount is None:
        return ""
    rounded = float(f"{amount:.3g}")
    unit = next((name for name, size in units.items() if rounded >= size), list(units)[-1])
    return f"{rounded / units[unit]:.3g} {unit}"
