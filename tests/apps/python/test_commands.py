"""Workloads, sweeps and plug-ins."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import need

import heddle

need("pandas")

SPACE = {"config": "minimal", "workloads": ["nested_branch"]}


def test_a_run_takes_options_and_raises_as_a_launch_does():
    record = heddle.run("nested_branch", "minimal", {"warp.width": 8}, functional=True)
    assert (record["config"]["warp"]["width"], record["total"]["cycles"]) == (8, 0)
    with pytest.raises(heddle.KernelFault, match="limit of 5 cycles"):
        heddle.run("nested_branch", max_cycles=5)
    with pytest.raises(heddle.Error, match="^'nested_brunch' is neither"):
        heddle.run("nested_brunch")


def test_a_run_takes_lists_and_prints_a_trace(capsys):
    record = heddle.run("scan", time_kernel=["add_*", "block_*"], time_launches=[1, 2])
    assert [launch["timed"] for launch in record["kernels"]] == [False, True, True]
    assert heddle.run("nested_branch", "minimal", trace="masks")["status"] == "ok"
    assert "bra" in capsys.readouterr().out


def test_a_sweep_is_a_data_frame_with_the_cycles_of_its_runs():
    table = heddle.sweep(SPACE | {"axes": {"warp.width": np.array([8, 32])}}, "out")
    for width, cycles in zip(table["warp.width"], table["cycles"], strict=True):
        assert (
            heddle.run("nested_branch", "minimal", {"warp.width": width})["total"]["cycles"]
            == cycles
        )
    assert list(table["warp.width"]) == [8, 32]
    assert heddle.read_sweep("out").equals(table)
    assert os.listdir() == ["out"]
    assert '"kind":"sweep"' in heddle.report("out").html


def test_names_stay_names_and_failures_are_rows():
    table = heddle.sweep(
        SPACE | {"variants": {"None": {}, "007": {"warp.width": 8}}, "max_cycles": 5}
    )
    assert list(table["variant"]) == ["None", "007"]
    assert list(table["status"]) == ["fault", "fault"]
    assert table["cycles"].isna().all()


def test_the_paths_of_a_dict_are_relative_to_the_working_folder():
    Path("mine.yaml").write_text("extends: minimal\n")
    assert list(heddle.sweep(SPACE | {"config": Path("mine.yaml")})["status"]) == ["ok"]
    with pytest.raises(heddle.Error, match="did you mean 'warp.width'"):
        heddle.sweep(SPACE | {"axes": {"warp.widht": [8]}})
    with pytest.raises(heddle.Error, match="not the table of a sweep"):
        heddle.read_sweep(".")


def test_a_record_has_a_report():
    assert '"target":"nested_branch"' in heddle.report(heddle.run("nested_branch")).html


def test_a_plug_in_serves_gpus_and_runs():
    plugin = Path(heddle.__file__).parents[2] / "examples/take_turns.so"
    script = f"""import heddle
heddle.load_plugin({str(plugin)!r})
gpu = heddle.Gpu("minimal", {{"scheduler.policy": "take_turns", "scheduler.quantum": 9}})
print(heddle.run("nested_branch", gpu.config)["config"]["scheduler"]["quantum"])"""
    assert subprocess.check_output([sys.executable, "-c", script]) == b"9\n"
