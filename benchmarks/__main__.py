"""Check each result, then time neureka-py beside the peers that are installed."""

import argparse
import itertools
import re

import neureka_py as nk
from benchmarks import arrays, chains, expressions, networks, pretrained, products
from benchmarks.harness import SETTINGS, measure, report

FAMILIES = (expressions, chains, arrays, products, networks, pretrained)

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("pattern", nargs="?", default="", help="run the cases whose group or name matches this")
parser.add_argument("--device", action="append", help="a device to time, once for each; by default all")
parser.add_argument("--peer", action="append", help="a peer to time, once for each; by default all")
parser.add_argument("--seconds", type=float, default=0.3, help="how long to time each contender in each case")
parser.add_argument("--verbose", action="store_true", help="show every peer's time, not only the fastest")
options = parser.parse_args()

try:
    devices = [nk.device(key) for key in options.device or ()] or [d for d in nk.devices() if not d.fault()]
except nk.DeviceError as error:
    parser.exit(1, f"{error}\n")
SETTINGS.on_gpu, SETTINGS.only_peers = any(device.is_gpu for device in devices), options.peer
for device in devices:
    print(f"{device}: {device.name}")
every_case = (case for family in FAMILIES for case in family.cases())
chosen = (case for case in every_case if re.search(options.pattern, f"{case.group}: {case.name}"))
for group, cases in itertools.groupby(chosen, lambda case: case.group):
    report(group, (measure(case, devices, options.seconds) for case in cases), devices, options.verbose)
