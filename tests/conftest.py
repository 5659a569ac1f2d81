import os
import re

import hypothesis
import pytest

import neureka_py as nk

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")

OPENCL = os.environ.get("NEUREKA_TEST_OPENCL", "opencl")
UNTESTED = "OPENCL WENT UNTESTED: this machine has no working OpenCL runtime"


def has_opencl():
    try:
        nk.device(OPENCL)
    except nk.DeviceError:
        return False
    return True


@pytest.fixture
def opencl():
    if not has_opencl():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(UNTESTED)
    return nk.device(OPENCL)


@pytest.fixture(params=["cpu", "opencl"])
def device(request):
    return nk.device("cpu") if request.param == "cpu" else request.getfixturevalue("opencl")


def pytest_itemcollected(item):
    """Lets `-k opencl` select every test that uses the device."""
    if "opencl" in item.fixturenames:
        item.extra_keyword_matches.add("opencl")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """On a device without float64, a test that asks for it has nothing to say. One that is promoted to it fails."""
    try:
        return (yield)
    except nk.DTypeError as error:
        if (
            has_opencl()
            and not nk.device(OPENCL).has_float64
            and re.match("(astype: )?opencl.* has no (float64|complex128)", str(error))
        ):
            pytest.skip("the device has no float64")
        raise


def pytest_terminal_summary(terminalreporter):
    if has_opencl():
        terminalreporter.write_line(f"OpenCL ran on {nk.device(OPENCL).name}")
    else:
        terminalreporter.write_sep("!", UNTESTED, red=True, bold=True)
