"""From a case to its row: every contender is set up, weighed and checked, and then all are timed."""

from __future__ import annotations

import gc
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import neureka_py as nk
from benchmarks import checking, limits, memory, timing
from benchmarks.case import Call, Case, SetUp
from benchmarks.peers import finishing, then
from benchmarks.results import Row
from benchmarks.targets import ANY_ROW

_HOPELESS = 3  # A contender this many times slower than the fastest peer is timed for one round only.


def measure(case: Case, devices: Sequence[nk.Device], peers: Collection[str], seconds: float | None) -> Row:
    """Without `seconds`, results are only checked. An ImportError or OSError: the case's files are missing."""
    devices = [device for device in devices if not device.refusal(np.dtype(case.dtype))]
    row = Row(case.group, case.name, [device.key for device in devices], [each.work for each in case.targets])
    contenders = {device.key: partial(_ours, case, device) for device in devices}
    contenders |= {name: partial(_theirs, case, name) for name in case.peers if name in peers}
    _fill(row, case, contenders, seconds)
    nk.empty_cache()
    gc.collect()
    gc.freeze()  # The peers' modules are a million objects, which no later collection need visit.
    return row


def _ours(case: Case, device: nk.Device) -> Call:
    return case.ours(device) if device.kind == "cpu" else then(case.ours(device), device.synchronize)


def _theirs(case: Case, name: str) -> Call:
    return finishing(name, case.peers[name]())


def _fill(row: Row, case: Case, contenders: dict[str, SetUp], seconds: float | None) -> None:
    expected, functions = checking.as_arrays(case.expected()), {}
    for name, set_up in contenders.items():
        try:
            functions[name], result = _prepare(row, case, name, set_up, is_weighed=bool(seconds))
        except Exception as error:
            if name in row.devices or not isinstance(error, ImportError):
                row.faults[name] = f"raises {type(error).__name__}: {error}".splitlines()[0]
            continue
        if fault := checking.fault(case, checking.as_arrays(result), expected):
            row.faults[name] = fault
        del result
    # A wrong result of ours gets no time. An inexact peer keeps its own, since its users would keep it too.
    for device in row.faults.keys() & row.devices:
        functions.pop(device, None)
        row.seconds.pop(device, None)
    if seconds and not case.times_itself:
        row.seconds = timing.in_turns(functions, seconds, partial(_finalists, row))
    if seconds and case.work:
        row.limit_seconds = _least_seconds(case, expected)


def _prepare(row: Row, case: Case, name: str, set_up: SetUp, is_weighed: bool) -> tuple[Call, Any]:
    """The contender's function, and the result of its checked call."""

    def warmed_up() -> Call:
        function = set_up()
        for _ in range(case.checked_call - 1):
            function()
        return function

    scale = memory.scale_for(name) if is_weighed and case.is_weighed else memory.unweighed
    function, result, peak = scale(warmed_up)
    if peak is not None:
        row.peak_bytes[name] = peak
    if case.times_itself:
        result, row.seconds[name] = result
    return function, result


def _finalists(row: Row, first_round: dict[str, float]) -> list[str]:
    """Those that a target compares, and any other that may yet turn out to be the fastest."""
    row, targets = replace(row, seconds=first_round), [ANY_ROW, *row.targets]
    compared = {pick(target) for target in targets for pick in (row.best_device, row.best_peer)}
    slowest = _HOPELESS * first_round.get(row.best_peer() or "", np.inf)
    return [name for name, seconds in first_round.items() if name in compared or seconds < slowest]


def _least_seconds(case: Case, expected: list[np.ndarray]) -> float | None:
    work, float_bytes = case.work(), np.dtype(case.dtype).itemsize
    written = sum(each.size * float_bytes if each.dtype.kind == "f" else each.nbytes for each in expected)
    return limits.least_seconds(work._replace(bytes=work.bytes + written), case.dtype)
