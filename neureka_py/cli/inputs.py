"""The inputs of a command: numbers, and files with the options of `nk.load` as flags."""

from __future__ import annotations

import argparse
import re
import shlex
from pathlib import Path
from typing import Any

import neureka_py as nk
from neureka_py.io import files, nesting
from neureka_py.io.options import IMAGE_MODES
from neureka_py.runtime.device import HostArray

Input = nk.Tensor | HostArray | float

_HELP = (
    "a file or a number for each of I[0], I[1]..., and name=file or name=number for named inputs; "
    "file:tensor picks one of a file's tensors"
)
_SCOPE = 'Each applies to every input that takes it. To give one input its own, quote them together: "a.csv --header"'


def _columns(text: str) -> list[str | int | slice]:
    def key(part: str) -> str | int | slice:
        if ends := re.fullmatch(r"(-?\d+)?:(-?\d+)?", part):
            return slice(*(end and int(end) for end in ends.groups()))
        return int(part) if re.fullmatch(r"-?\d+", part) else re.sub(r"""^(["'])(.*)\1$""", r"\2", part)

    return [key(part.strip()) for part in re.findall(r"""\s*"[^"]*"|\s*'[^']*'|[^,]+""", text)]


_FLAGS: dict[str, dict[str, Any]] = {
    "dtype": {"help": "of a table's values: float32, float64, int64, str..."},
    "header": {"action": argparse.BooleanOptionalAction, "help": "whether the first row holds labels"},
    "index": {"action": argparse.BooleanOptionalAction, "help": "whether the first column holds labels"},
    "columns": {"type": _columns, "help": "labels, positions or slices: height,0,2:5; \"'2020'\" is a label"},
    "delimiter": {
        "type": lambda text: text.replace("\\t", "\t"),
        "help": "between cells, such as ';' or '\\t'",
    },
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "skip_rows": {"type": int, "metavar": "N", "help": "lines to drop at the top"},
    "skip_footer": {"type": int, "metavar": "N", "help": "lines to drop at the bottom"},
    "encoding": {"help": "of a table that is not UTF-8: cp1252, utf-16..."},
    "mode": {"choices": IMAGE_MODES, "help": "an image's channels, with 8 bits each"},
    "frame": {"type": int, "metavar": "N", "help": "of an animated PNG"},
    "max_bytes": {"type": int, "metavar": "N", "help": "the most that a compressed file may unpack to"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", help=_HELP)
    _add_flags(parser)


def load_inputs(options: argparse.Namespace) -> tuple[list[Input], dict[str, Input]]:
    """The positional inputs and the named ones."""
    device, shared = nk.device(options.device), _given(options)
    unused = set(shared)
    inputs, named = [], dict[str, Input]()
    for argument in map(str.strip, options.inputs):
        name, equals, text = argument.partition("=")
        if not (equals and name.isidentifier()) or Path(argument).is_file():
            inputs.append(_load(argument, device, shared, unused))
        elif name in named:
            raise nk.ArgumentError(f"the input {name} is given twice")
        else:
            named[name] = _load(text, device, shared, unused)
    if unused:
        raise nk.ArgumentError(f"no input is in a format that takes {_flag(min(unused))}")
    return inputs, named


def _add_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading files", _SCOPE)
    for name, settings in _FLAGS.items():
        group.add_argument(_flag(name), **settings)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _given(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in _FLAGS if (value := getattr(options, name)) is not None}


def _load(text: str, device: nk.Device, shared: dict[str, Any], unused: set[str]) -> Input:
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            pass
    path, key, own = _parts(text)
    if not path.is_file():
        raise nk.ArgumentError(f"{text} is neither a file nor a number")
    options = {name: shared[name] for name in files.load_options(path) if name in shared}
    unused.difference_update(options)
    try:
        loaded = nk.load(path, device, **options | own)
    except nk.NeurekaError as error:
        raise type(error)(
            re.sub(rf"\b({'|'.join(_FLAGS)})=(?:nk\.)?('[^']*'|slice\(\d+\)|\w*)", _as_flag, str(error))
        ) from None
    tensors = nesting.take_apart(loaded)[0]
    if key is None and len(tensors) == 1:
        return tensors.popitem()[1]
    if key not in tensors:
        pick = f"; pick one, as in {path}:{next(iter(tensors))}" if tensors else ""
        found = f"{len(tensors)} tensors" if key is None else f"no tensor {key!r} among {len(tensors)}"
        raise nk.ArgumentError(f"{path} holds {found} ({', '.join(tensors):.500}){pick}")
    return tensors[key]


def _parts(text: str) -> tuple[Path, str | None, dict[str, Any]]:
    """The file, the name of a tensor in it, and the options in "file:tensor --flag"."""
    own = {}
    if " --" in text and not Path(text).is_file():
        text, _, flags = text.partition(" --")
        _add_flags(parser := argparse.ArgumentParser(prog=text, add_help=False))
        try:
            own = _given(parser.parse_args(shlex.split(f"--{flags}")))
        except ValueError as error:
            raise nk.ArgumentError(f"the options of {text}: {error}") from None
    for colon in re.finditer(":", text):
        if (path := Path(text[: colon.start()]).expanduser()).is_file():
            return path, text[colon.end() :], own
    return Path(text).expanduser(), None, own


def _as_flag(option: re.Match[str]) -> str:
    """An option that a message recommends, as it is typed here."""
    name, value = option.groups()
    if value in ("True", "False"):
        return _flag(name if value == "True" else f"no_{name}")
    value = re.sub(r"slice\((\d+)\)", r":\1", value)
    return f"{_flag(name)} {value}".rstrip()
