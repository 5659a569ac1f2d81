"""Check each result, then time neureka-py beside the peers that are installed and the machine's limit."""

from __future__ import annotations

import argparse
import re
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import neureka_py as nk
from benchmarks import (
    arrays,
    chart,
    expressions,
    files,
    first_calls,
    growth,
    layers,
    loops,
    networks,
    normalisations,
    optimizers,
    peers,
    pretrained,
    processes,
    products,
    report,
    views,
)
from benchmarks.case import Case
from benchmarks.measuring import measure
from benchmarks.results import Results

FAMILIES = (
    *(expressions, normalisations, arrays, views, loops, products),
    *(layers, optimizers, networks, pretrained, files, processes, first_calls, growth),
)
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
_SECONDS = 0.15


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status is 1 if one of our results is wrong."""
    parser = _parser()
    options = parser.parse_args(arguments)
    every_case = [case for family in FAMILIES for case in family.cases()]
    chosen = [case for case in every_case if options.pattern.search(case.key)]
    if not chosen:
        parser.error(f"no case matches {options.pattern.pattern!r}")
    if options.check and options.report:
        parser.error("--check saves nothing to report")
    if options.seconds <= 0:
        parser.error("--seconds must be above 0; --check runs without timing")
    results = Results() if options.check else Results.load(options.save)
    if not options.report:
        _run(chosen, results, options)
    shown = _only(chosen, results)
    wrong = sum(row.is_wrong for row in shown.rows.values())
    if not shown.rows:
        sys.exit("None of these rows has been measured.")
    if options.check:
        print(f"{len(shown.rows)} of {len(chosen)} rows checked, {wrong} wrong")
    else:
        print(report.markdown(shown, options.verbose))
    if options.publish:
        _publish(_only(every_case, results))
    return int(wrong > 0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add, every_peer = parser.add_argument, dict.fromkeys((*peers.ON_HOST, *peers.ON_CARD, *peers.ON_REQUEST))
    add(
        "pattern",
        nargs="?",
        default="",
        type=re.compile,
        help='run the cases whose "group: name" matches this',
    )
    add("--device", action="append", type=_device, help="a device to time, once for each; by default all")
    add(
        "--peer",
        action="append",
        choices=every_peer,
        help="a peer, once for each; by default all but the last two",
    )
    add("--seconds", type=float, default=_SECONDS, help="how long to time each contender in each case")
    add("--verbose", action="store_true", help="show every peer's time, not only the fastest")
    add(
        "--save",
        type=Path,
        default=Path(__file__).with_name("results.json"),
        metavar="FILE",
        help="the JSON file whose rows this run updates; by default benchmarks/results.json",
    )
    add("--report", action="store_true", help="run nothing, and report the saved rows")
    outcome = parser.add_mutually_exclusive_group()
    outcome.add_argument("--check", action="store_true", help="only check the results; time and save nothing")
    outcome.add_argument("--publish", action="store_true", help=f"write all saved rows to docs/{PAGE.name}")
    return parser


def _device(key: str) -> nk.Device:
    try:
        return nk.device(key)
    except nk.DeviceError as error:
        raise argparse.ArgumentTypeError(error) from None


def _run(cases: list[Case], results: Results, options: argparse.Namespace) -> None:
    devices = options.device or [device for device in nk.devices() if not device.fault()]
    peers.SETTINGS.on_gpu = any(device.is_gpu for device in devices)
    peer_names = options.peer or (peers.ON_CARD if peers.SETTINGS.on_gpu else peers.ON_HOST)
    results.describe_machine(devices)
    start = time.monotonic()
    for number, case in enumerate(cases, 1):
        minutes, seconds = divmod(int(time.monotonic() - start), 60)
        _tell(f"[{number}/{len(cases)}, {minutes}:{seconds:02}] {case.key}")
        try:
            row = measure(case, devices, peer_names, None if options.check else options.seconds)
        except (ImportError, OSError) as error:
            _tell(f"    left out: {error}".splitlines()[0])
            continue
        results.rows[row.key] = replace(row, command=_command(options))
        if not options.check:
            results.save(options.save)
            _tell(f"    {report.progress(row, options.verbose)}")
        for fault in report.faults(row):
            _tell(f"    {fault}")


def _tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def _command(options: argparse.Namespace) -> str:
    """With the options that bear on the figures."""
    words = [f"--{name} {value}" for name in ("device", "peer") for value in getattr(options, name) or ()]
    words += [f"--seconds {options.seconds:g}"] * (options.seconds != _SECONDS)
    return " ".join(["python -m benchmarks", *words])


def _only(cases: list[Case], results: Results) -> Results:
    return replace(
        results, rows={case.key: results.rows[case.key] for case in cases if case.key in results.rows}
    )


def _publish(results: Results) -> None:
    image = PAGE.with_suffix(".svg")
    report.publish(report.markdown(results, chart=image.name), PAGE)
    chart.draw(results, image)
