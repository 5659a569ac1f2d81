"""A few of the programs in random_programs.py, drawn by Hypothesis. NEUREKA_TEST_PROGRAMS sets how many."""

import os

from hypothesis import given, note, settings
from hypothesis import strategies as st
from random_programs import check, random_program

PROGRAMS = int(os.environ.get("NEUREKA_TEST_PROGRAMS", "300"))


def test_random_programs(device):
    # Every new OpenCL kernel has to be built.
    @settings(max_examples=PROGRAMS if device.kind == "cpu" else PROGRAMS // 10)
    @given(st.randoms(use_true_random=False))
    def agree(random):
        program = random_program(random)
        note(program)
        check(program, device)

    agree()
