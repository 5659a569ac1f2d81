"""A few of the programs in random_programs.py, drawn by Hypothesis. NEUREKA_TEST_PROGRAMS sets how many."""

import os

import pytest
from hypothesis import given, note, reject, settings
from hypothesis import strategies as st
from random_programs import check, random_program

import neureka_py as nk

PROGRAMS = int(os.environ.get("NEUREKA_TEST_PROGRAMS", "300"))


@pytest.mark.filterwarnings("ignore:Mean of empty slice", "ignore:Degrees of freedom")
def test_random_programs(device):
    # Every new OpenCL kernel has to be built.
    @settings(max_examples=PROGRAMS if device.kind == "cpu" else PROGRAMS // 10)
    @given(st.randoms(use_true_random=False))
    def agree(random):
        program = random_program(random)
        note(program)
        try:
            check(program, device)
        except nk.DTypeError as error:
            if "has no float64" not in str(error):
                raise
            reject()

    agree()
