"""What was measured, and the JSON file that keeps it."""

from __future__ import annotations

import json
import platform
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path

from benchmarks.limits import CORES
from benchmarks.targets import ANY_ROW, TARGETS, Target
from neureka_py import Device

_PACKAGES = ("neureka-py", "numpy", "pyopencl", "numexpr", "torch", "jax")


@dataclass
class Row:
    """The figures of one case, by contender: one of our devices, or a peer."""

    group: str
    name: str
    devices: list[str]
    target_names: list[str]
    seconds: dict[str, float] = field(default_factory=dict)
    peak_bytes: dict[str, int] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    limit_seconds: float | None = None
    command: str = ""

    @property
    def key(self) -> str:
        return f"{self.group}: {self.name}"

    @property
    def targets(self) -> list[Target]:
        return [target for target in TARGETS if target.work in self.target_names]

    @property
    def is_wrong(self) -> bool:
        return any(device in self.faults for device in self.devices)

    def best_device(self, target: Target = ANY_ROW) -> str | None:
        timed = [key for key in self.devices if key in self.seconds and key.startswith(target.backend)]
        return min(timed, key=self.seconds.__getitem__, default=None)

    def best_peer(self, target: Target = ANY_ROW) -> str | None:
        figures = getattr(self, target.figure)
        peers = [name for name in target.peers or figures if name in figures and name not in self.devices]
        return min(peers, key=figures.get, default=None)

    def ratio(self, target: Target = ANY_ROW, device: str | None = None) -> float | None:
        """The best peer's figure over ours, so below 1 is a loss. None if either was not measured."""
        figures = getattr(self, target.figure)
        theirs, ours = figures.get(self.best_peer(target)), figures.get(device or self.best_device(target))
        return theirs / ours if theirs and ours else None


@dataclass
class Results:
    processor: str = ""
    devices: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Results:
        if not path.exists():
            return cls()
        saved = json.loads(path.read_text("utf-8"))
        return cls(**saved | {"rows": {key: Row(**row) for key, row in saved["rows"].items()}})

    def save(self, path: Path) -> None:
        unfinished = path.with_suffix(".unfinished.json")
        unfinished.write_text(json.dumps(asdict(self), indent=1), "utf-8")
        unfinished.replace(path)

    def describe_machine(self, devices: Iterable[Device]) -> None:
        installed = {each.name: each.version for each in metadata.distributions()}
        self.processor = f"{_processor_name()}, {CORES} cores"
        self.devices |= {device.key: getattr(device, "identity", device.name) for device in devices}
        self.versions = {"Python": platform.python_version()}
        self.versions |= {name: installed[name] for name in _PACKAGES if name in installed}


def _processor_name() -> str:
    listing = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    return model[1] if model else platform.processor() or platform.machine()
