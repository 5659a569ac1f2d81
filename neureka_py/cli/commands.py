"""The `neureka` command."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pathlib import Path

import numpy as np

import neureka_py as nk
from neureka_py import io
from neureka_py.base.dtypes import is_float
from neureka_py.cli.inputs import add_arguments, load_inputs


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = _parse(parser, sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, TextIOWrapper):  # Labels may hold what the locale cannot spell.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.command(options) or 0)
    except (nk.NeurekaError, OSError) as error:
        print(f"neureka: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="neureka", description="Tensor expressions on numpy and OpenCL.")
    parser.add_argument("--version", action="version", version=nk.__version__)
    commands = parser.add_subparsers(required=True, metavar="command")
    commands.add_parser("devices", help="list the devices").set_defaults(command=_devices)
    for name, action, purpose in (
        ("check", _check, "run every operation and gradient on a device, against numpy in float64"),
        ("tune", _tune, "find and store the fastest kernels for a device"),
    ):
        subparser = commands.add_parser(name, help=purpose)
        subparser.add_argument(
            "--device", default="auto", help="gpu, opencl:1... By default the best present"
        )
        subparser.set_defaults(command=action)
    evaluate = commands.add_parser("eval", help="evaluate an expression")
    evaluate.add_argument(
        "-o", "--output", action="append", type=Path, help="a file for each result; else print"
    )
    explain = commands.add_parser("explain", help="show the algorithms and kernels that an expression gets")
    explain.add_argument("--grad", action="store_true", help="show backward too")
    for subparser, command in ((evaluate, _evaluate), (explain, _explain)):
        subparser.add_argument("expression", help='for example "tanh(I[0]*I[1])"')
        add_arguments(subparser)
        subparser.add_argument("--device", help="cpu, gpu, opencl, auto...")
        subparser.set_defaults(command=command)
    return parser


def _parse(parser: argparse.ArgumentParser, arguments: Sequence[str]) -> argparse.Namespace:
    # A leading space keeps an expression such as "-I[0]" from being taken for an option.
    shielded = [f" {each}" if re.match(r"-(?![-oh]$|-[a-z]|o.*\.)", each) else each for each in arguments]
    options, rest = parser.parse_known_args(shielded)
    if rest and ("inputs" not in options or any(each.startswith("-") for each in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.inputs += rest
    return options


def _devices(options: argparse.Namespace) -> None:
    best = nk.device("auto")
    for device in nk.devices():
        note = device.fault() or ("(auto)" if device is best else "")
        print(f"{device.key:10} {'GPU' if device.is_gpu else 'CPU'}  {device.name} {note}".rstrip())
    if not any(device.is_gpu for device in nk.devices()):
        print("No GPU was found. docs/devices.md says how to install each vendor's OpenCL driver.")


def _check(options: argparse.Namespace) -> int:
    def show_progress(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\x1b[K{text}", end="\r", file=sys.stderr, flush=True)

    def write(line: str) -> None:
        show_progress("")
        print(line, flush=True)

    from neureka_py import verification  # Imported here, to keep the other commands' start short.

    return 0 if verification.check_device(nk.device(options.device), write, show_progress) else 1


def _tune(options: argparse.Namespace) -> None:
    device = nk.device(options.device)
    print(f"Tuning {device}: {device.name}")
    for line in device.tune():
        print(line, flush=True)


def _evaluate(options: argparse.Namespace) -> None:
    function = nk.Function(options.expression)
    inputs, named = load_inputs(options)
    try:
        returned = function(*inputs, **named)
    except (TypeError, ValueError) as error:  # Operations on text raise Python's own errors.
        if not any(getattr(each, "dtype", None) == np.dtype(object) for each in (*inputs, *named.values())):
            raise
        raise nk.DTypeError(f"an input holds text: {error}") from None
    results = returned if isinstance(returned, tuple) else (returned,)
    if not options.output:
        with np.printoptions(floatmode="unique"):
            print(*results, sep="\n")
        return
    if len(options.output) != len(results):
        raise nk.ArgumentError(f"the expression has {len(results)} results; give -o once for each")
    for result, path in zip(results, options.output, strict=True):
        tensor = result if isinstance(result, nk.Tensor) else nk.tensor(result, nk.float64, "cpu")
        io.save({"result": tensor} if path.suffix.lower() == ".npz" else tensor, path)


def _explain(options: argparse.Namespace) -> None:
    function = nk.Function(options.expression)
    inputs, named = load_inputs(options)
    if not options.inputs:
        print("No inputs were given, so each is taken to be a float32 matrix of 256 by 256.\n")
        sample = nk.tensor(np.zeros((256, 256), np.float32), device=options.device)
        inputs, named = (
            [sample] * max(function.arity, not function.names),
            dict.fromkeys(function.names, sample),
        )
    for each in (*inputs, *named.values()):
        if options.grad and isinstance(each, nk.Tensor) and is_float(each.dtype):
            each.requires_grad = True
    print(nk.explain(function, *inputs, **named))
