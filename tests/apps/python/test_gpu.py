"""Configs, launches, buffers and the life of a GPU."""

import gc
import html
import json
import multiprocessing
import os
import pickle
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import kernel

import heddle

FOREVER = "mov.u64 %d1, 0; again: add.u64 %d1, %d1, 1; setp.ne.u64 %p, %d1, 0; @%p bra again;"


def ramp():
    return np.arange(1024, dtype=np.float32)


def test_a_config_takes_dotted_and_nested_keys_of_every_type():
    config = heddle.Config("minimal", {"l1": {"size": "64KiB"}, "simulator.sleep": False})
    derived = heddle.Config(config, {"warp.width": np.int64(8), "scheduler.policy": "lrr"})
    keys = ["l1.size", "simulator.sleep", "warp.width", "scheduler.policy"]
    assert [derived[key] for key in keys] == [65536, False, 8, "lrr"]
    assert config["warp.width"] == 32
    assert pickle.loads(pickle.dumps(derived)) == derived
    assert "warp.widht" not in config
    assert "a100" in heddle.configs()


def test_a_config_may_be_a_file():
    Path("my gpu.yaml").write_text("extends: minimal\nwarp: {width: 16}\n")
    assert heddle.Gpu(Path("my gpu.yaml")).config["warp.width"] == 16


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["a1000"], "did you mean 'a100'"),
        (["a100", {"warp.widht": 8}], "did you mean 'warp.width'"),
        (["a100", {"warp.width": 7}], "warp.width"),
        (["a100", ["warp.width=8"]], "must be a dict"),
        ([{"warp.width": 8}], "a name or a path, not dict"),
    ],
)
def test_a_bad_config_is_refused(arguments, cause):
    with pytest.raises(heddle.Error, match=cause):
        heddle.Gpu(*arguments)


def test_a_launch_updates_its_arrays_and_gives_counters(gpu, saxpy):
    y = np.ones(1024, np.float32)
    counters = saxpy(1024, 2.0, ramp(), y)
    np.testing.assert_array_equal(y, 2 * ramp() + 1)
    total = gpu.record()["total"]
    assert type(counters["cycles"]) is int
    assert counters["cycles"] == total["cycles"] > 0
    assert counters["l1.hit_rate"] == total["l1"]["hit_rate"]
    assert pickle.loads(pickle.dumps(counters))["cycles"] == total["cycles"]
    with pytest.raises(heddle.Error, match="^this launch has no counter 'cylces'.*'cycles'"):
        counters["cylces"]


def test_a_functional_launch_takes_no_time(gpu, saxpy):
    y = ramp()
    assert "cycles" not in saxpy(1024, 1, y, y, functional=True)
    np.testing.assert_array_equal(y, 2 * ramp())


def test_the_record_is_that_of_the_command_line(gpu, saxpy):
    launch = {"kernel": "saxpy", "grid": 4, "block": 256, "args": [1024, 2.0, "x", "y"]}
    buffer = {"type": "f32", "count": 1024, "init": "iota"}
    workload = {"ptx": "bundled:saxpy/saxpy.ptx", "buffers": {"x": buffer, "y": buffer}}
    Path("twice.yaml").write_text(json.dumps(workload | {"launches": [launch, launch]}))
    x, y = ramp(), ramp()
    for _ in range(2):
        saxpy(1024, 2.0, x, y)
    ours, theirs = gpu.record(), heddle.run("twice.yaml", gpu.config)
    for field in ["config", "kernels", "total"]:
        assert ours[field] == theirs[field]


def test_what_the_host_changes_between_launches_is_seen(saxpy):
    x, y = ramp(), np.zeros(1024, np.float32)
    saxpy(1024, 1.0, x, y)
    x[:], y[5] = 1, 100
    saxpy(1024, 1.0, x, y)
    assert list(y[4:7]) == [5, 101, 7]


def test_arrays_that_overlap_do_so_on_the_device(gpu):
    body = """ld.param.u64 %d1, [a]; ld.param.u64 %d2, [b]; st.global.u32 [%d1+8], 7;
              ld.volatile.global.u32 %r1, [%d2]; st.global.u32 [%d2+4], %r1;"""
    module = kernel(gpu, ".param .u64 a, .param .u64 b", body)
    data = np.zeros(5, np.int32)
    gpu.launch(module, "k", 1, 1, [data[:3], data[2:]])
    assert list(data) == [0, 0, 7, 7, 0]


def test_buffers_stay_on_the_device(gpu, saxpy):
    x, y = gpu.array(ramp()), gpu.zeros((2, 1024), np.float32)
    saxpy(1024, 2.0, x, y[1:])
    x.write(1)
    saxpy(1024, 2.0, x, y[1:])
    np.testing.assert_array_equal(y, [np.zeros(1024), 2 * ramp() + 2])
    with pytest.raises(heddle.Error, match="holds float64, but the buffer float32"):
        x.write(np.zeros(1024))
    with pytest.raises(heddle.Error, match="argument 3 of 'saxpy': the buffer is on another GPU"):
        saxpy(1024, 2.0, heddle.Gpu().array(ramp()), y)
    x.free()
    with pytest.raises(heddle.Error, match="argument 3 of 'saxpy': the buffer has been freed"):
        saxpy(1024, 2.0, x, y)


def test_a_variable_is_a_buffer(gpu):
    body = "ld.global.u32 %r1, [table]; st.global.u32 [table+4], %r1;"
    module = kernel(gpu, "", body, outside=".global .u32 table[2];")
    table = module.variable("table", np.int32)
    table.write([9, 0])
    gpu.launch(module, "k", 1, 1)
    assert list(table.numpy()) == [9, 9]


def test_a_fault_names_the_argument_and_the_line_and_changes_no_array(gpu, saxpy):
    y = np.zeros(1024, np.float32)
    with pytest.raises(heddle.KernelFault, match=r"saxpy.ptx:\d+: .* end of argument 3 of 'saxpy'"):
        saxpy(1024, 2.0, np.ones(1000, np.float32), y)
    assert not y.any()
    assert gpu.record()["status"] == "fault"
    gpu.clear_record()
    saxpy(1024, 2.0, ramp(), y)
    np.testing.assert_array_equal(y, 2 * ramp())
    assert (gpu.record()["status"], len(gpu.record()["kernels"])) == ("ok", 1)


def test_the_limit_on_cycles_is_a_fault():
    gpu = heddle.Gpu("minimal", max_cycles=500)
    with pytest.raises(heddle.KernelFault, match="limit of 500 cycles"):
        gpu.launch(kernel(gpu, "", FOREVER), "k", 1, 1)


def test_a_cooperative_grid_must_be_resident(gpu):
    module = kernel(
        gpu,
        ".param .u64 a",
        "ld.param.u64 %d1, [a]; mov.u32 %r1, %envreg2;"
        "mov.u32 %r2, %envreg1; or.b32 %r3, %r1, %r2; st.global.u32 [%d1], %r3;",
    )
    workspace = np.zeros(1, np.uint32)
    gpu.launch(module, "k", 4, 1024, [workspace], cooperative=True)
    assert workspace[0] != 0
    with pytest.raises(heddle.Error, match="only 4 of its 5 blocks fit"):
        gpu.launch(module, "k", 5, 1024, [workspace], cooperative=True)


def test_a_launch_may_have_clusters():
    gpu = heddle.Gpu("h100")
    module = gpu.load_text(""".version 8.0\n.target sm_90\n.address_size 64
        .entry k(.param .u64 a) { .reg .b32 %r; .reg .b64 %d; ld.param.u64 %d, [a];
        mov.u32 %r, %cluster_nctarank; st.global.u32 [%d], %r; ret; }""")
    blocks = np.zeros(1, np.int32)
    gpu.launch(module, "k", 8, 1, [blocks], cluster=4)
    assert blocks[0] == 4


def test_emptied_caches_are_cold(gpu, saxpy):
    x, y = ramp(), ramp()
    assert saxpy(1024, 2.0, x, y)["dram.read_sectors"] < 8192 / 32
    gpu.empty_caches()
    assert saxpy(1024, 2.0, x, y)["dram.read_sectors"] >= 8192 / 32


def test_a_kernel_prints_where_python_does(gpu, capsys):
    outside = """.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
                 .global .b8 text[4] = {104, 255, 10, 0};"""
    body = """cvta.global.u64 %d1, text; { .param .b64 f; .param .b64 a; .param .b32 r;
              st.param.b64 [f], %d1; st.param.b64 [a], 0; call (r), vprintf, (f, a); }"""
    gpu.launch(kernel(gpu, "", body, outside), "k", 1, 1)
    assert capsys.readouterr().out == "h\\xff\n"


@pytest.mark.parametrize("functional", [False, True])
def test_ctrl_c_ends_a_launch_and_leaves_the_gpu_usable(gpu, saxpy, functional):
    module = kernel(gpu, "", FOREVER)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    # The timer's thread runs only if the launch lets go of the interpreter.
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        gpu.launch(module, "k", 1, 1, functional=functional)
    assert gpu.record()["status"] == "interrupted"
    y = ramp()
    saxpy(1024, 1.0, y, y)
    np.testing.assert_array_equal(y, 2 * ramp())


def cycles_of_a_new_gpu(sms):
    gpu = heddle.Gpu("a100", {"gpu.sm_count": sms})
    arguments = [1024, 2.0, gpu.array(ramp()), ramp()]
    return gpu.launch(gpu.load("bundled:saxpy/saxpy.ptx"), "saxpy", 4, 256, arguments)["cycles"]


def test_threads_and_forked_processes_get_the_same_cycles():
    sizes = [1, 2, 4] * 3
    alone = [cycles_of_a_new_gpu(sms) for sms in sizes]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(cycles_of_a_new_gpu, sizes)) == alone
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map(cycles_of_a_new_gpu, sizes) == alone


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_hundreds_of_gpus_leave_nothing_behind():
    gc.disable()  # Reference counts alone must free them.
    try:
        for _ in range(20):
            cycles_of_a_new_gpu(4)
        before = resident_bytes()
        for _ in range(200):
            cycles_of_a_new_gpu(4)
        assert resident_bytes() - before < 4 << 20
    finally:
        gc.enable()


def test_a_gpu_keeps_no_array_alive_and_a_buffer_outlives_its_gpu():
    gpu = heddle.Gpu("minimal")
    x, y = ramp(), gpu.zeros(1024, np.float32)
    gpu.launch(gpu.load("bundled:saxpy/saxpy.ptx"), "saxpy", 4, 256, [1024, 1.0, x, y])
    array = weakref.ref(x)
    del x
    assert array() is None
    del gpu
    np.testing.assert_array_equal(y, ramp())


def test_a_notebook_gets_the_report_in_a_frame(gpu, saxpy):
    saxpy(1024, 2.0, ramp(), ramp())
    report = gpu.report()
    frame = report._repr_html_()
    assert frame.count("<") == 2
    assert html.unescape(frame.split('srcdoc="')[1].split('"')[0]) == report.html
    assert '"target":"saxpy"' in report.html
    assert "saxpy" in gpu.summary()
