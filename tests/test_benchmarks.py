"""The scoreboard's checks and its report. Nothing here depends on how long anything takes."""

import gc
from dataclasses import replace

import numpy as np
import pytest

import neureka_py as nk
from benchmarks import command, expressions, memory, networks, report, targets
from benchmarks.formulas import Formula
from benchmarks.measuring import measure
from benchmarks.results import Results, Row

QUICKLY = ["--device", "cpu", "--peer", "numpy", "--seconds", "0.001"]
CPU = nk.device("cpu")


@pytest.fixture(autouse=True)
def thawed_afterwards():
    """Measuring freezes the collector's objects, and so hides them from later tests and from Hypothesis."""
    yield
    gc.unfreeze()


def faults_of(case, device=CPU):
    return measure(case, [device], ["numpy"], None).faults


def test_every_case_has_its_own_name_and_every_target_a_case():
    cases = [case for family in command.FAMILIES for case in family.cases()]
    assert len({case.key for case in cases}) == len(cases)
    assert {target for case in cases for target in case.targets} == set(targets.TARGETS) - {targets.ANY_ROW}


def test_small_rows_pass_their_check(device, capsys):
    pattern = r"small expressions: `a\*b \+ c`|loops: `a\[i\]"
    assert command.main([pattern, "--check", "--device", device.key, "--peer", "numpy"]) == 0
    assert capsys.readouterr().out == "4 of 4 rows checked, 0 wrong\n"


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ("a + b*1.001", "is off by"),
        ("where(a > 0, a + b, nan)", "is off by nan"),
        ("(a + b)[None]", "has shape (1, 16)"),
        ("(a + b).astype(float64)", "is float64"),
        ("a + b, a", "gives 2 results"),
        ("a + b[:3]", "raises ShapeError"),
    ],
)
def test_a_wrong_result_fails_the_check_and_gets_no_time(wrong, complaint):
    row = measure(Formula("a + b", (16,), ours=wrong).case("test"), [CPU], ["numpy"], 0.001)
    assert row.is_wrong and complaint in row.faults["cpu"]
    assert list(row.seconds) == ["numpy"]


def test_whole_numbers_must_be_exact():
    assert faults_of(Formula("index + 1000000", (16,), ours="index + 1000001").case("test")).keys() == {"cpu"}


def test_a_step_that_learns_too_slowly_fails_the_check(monkeypatch):
    case = networks.TINY_MLP.case("nk.compile")
    truth = case.expected()
    assert faults_of(case) == {}
    monkeypatch.setattr(networks, "RATE", networks.RATE / 2)
    assert faults_of(replace(case, expected=lambda: truth)).keys() == {"cpu"}


def test_a_wrong_result_fails_the_command(monkeypatch, capsys):
    monkeypatch.setattr(expressions, "cases", lambda: [Formula("a + b", (16,), ours="a - b").case("test")])
    assert command.main(["^test", "--check", *QUICKLY]) == 1
    assert "WRONG: cpu" in capsys.readouterr().err


def test_peak_memory_counts_inputs_and_results_that_come_from_the_pool():
    formula, array_bytes = Formula("a + b", (1 << 18,)), 1 << 20
    formula.truth()

    def warmed_up():
        function = formula.on_device("eager", CPU)
        function()
        return function

    assert memory.scale_for("cpu")(warmed_up)[2] == pytest.approx(3 * array_bytes, rel=0.1)


def test_a_later_run_updates_only_its_rows(tmp_path, capsys):
    file = tmp_path / "results.json"
    saving = [*QUICKLY, "--save", str(file)]
    assert command.main([r"small: `(a \+ b|tanh)|growth: terms.*parsing", *saving]) == 0
    first = Results.load(file).rows
    assert command.main(["small: `tanh", *saving]) == 0
    second = Results.load(file).rows
    assert len(second) == 4
    assert [key for key in first if first[key] != second[key]] == ["arrays, small: `tanh(a)`, 4x4, eager"]

    capsys.readouterr()
    assert command.main(["--report", "--save", str(file)]) == 0
    printed = capsys.readouterr().out
    assert "| arrays, small: `a + b`, 4x4, eager |" in printed
    assert "| terms of an expression, parsing | 20 to 200 |" in printed


def test_the_report_judges_each_target_by_its_own_peer_and_backend():
    def row(name, aims, *seconds):
        times = dict(zip(("cpu", "opencl:0", "numpy", "torch"), np.divide(seconds, 1e6), strict=True))
        return Row("test", name, ["cpu", "opencl:0"], [aim.work for aim in aims], times)

    rows = [
        row("large", [targets.LARGE_ON_CPU, targets.LARGE_ON_OPENCL], 8, 2, 8, 9),
        row("small", [targets.EAGER], 4, 8, 1, 6),
    ]
    text = report.markdown(Results(devices={"cpu": "", "opencl:0": ""}, rows={r.key: r for r in rows}))
    for line in (
        "on `opencl` | 3x the fastest peer | 4.00x | 4.00x, test: large | 1 of 1 | met |",
        "on `cpu` | 1.5x the fastest peer | 1.00x | 1.00x, test: large | 0 of 1 | **missed** |",
        "| 1x torch | 1.50x | 1.50x, test: small | 1 of 1 | met |",
        "| Any row | 0.5x the fastest peer | 1.00x | 0.25x, test: small | 1 of 2 | **missed** |",
        "| 1x jax.jit |  |  |  | not measured |",
    ):
        assert line in text
    assert text.index("\n| test: small | **0.25x** | numpy 1 us |") < text.index(
        "\n| test: large | **4.00x**"
    )


def test_publishing_replaces_only_what_lies_between_the_marks(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"above\n{report.START}\nold\n{report.END}\nbelow\n")
    report.publish("new", page)
    assert page.read_text() == f"above\n{report.START}\n\nnew\n\n{report.END}\nbelow\n"

    page.write_text("no marks")
    with pytest.raises(ValueError, match="needs the line"):
        report.publish("new", page)
    assert page.read_text() == "no marks"
