"""How Python's values fit a kernel's parameters."""

import ctypes
import struct

import numpy as np
import pytest
from conftest import kernel

import heddle

X = np.ones(1024, np.float32)
READ_ONLY = np.frombuffer(bytes(4096), np.float32)


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([1024, 2.0, X], r"takes 4 arguments \(.u32, .f32, .u64, .u64\), not 3"),
        ([1024, 2.0, np.ones(1024), X], "argument 3 of 'saxpy': .*float64.* takes it for float32"),
        ([1024, 2.0, X, np.ones(1024, np.int32)], "argument 4 of 'saxpy': the array holds int32"),
        ([1024, 2.0, X.astype(">f4"), X], "argument 3 .* big-endian"),
        ([1024, 2.0, X.astype(object), X], "argument 3 .* array of object"),
        ([1024, 2.0, np.ones(2048, np.float32)[::2], X], "argument 3 .* strides"),
        ([1024, 2.0, X, READ_ONLY], "argument 4 .* read-only"),
        ([1024, 2.0, [1.0] * 1024, X], "argument 3 .* a list cannot be passed"),
        ([X, 2.0, X, X], "argument 1 .* an array, but the parameter is .u32"),
        ([1024.5, 2.0, X, X], "argument 1 .* 1024.5, but the parameter is .u32"),
        ([2**32, 2.0, X, X], "argument 1 .* not 4294967296"),
        ([1024, 1e39, X, X], "argument 2 .* does not fit in .f32"),
    ],
)
def test_a_misfit_is_named(saxpy, args, cause):
    with pytest.raises(heddle.Error, match=cause):
        saxpy(*args)
    y = np.zeros(1024, np.float32)
    saxpy(np.int64(1024), np.float64(3), X, y)
    assert (y == 3).all()


@pytest.mark.parametrize("grid", [0, -1, 1.5, (1, 1, 1, 1), (), "4", 2**32])
def test_a_bad_grid_is_named(gpu, grid):
    with pytest.raises(heddle.Error, match="the grid"):
        gpu.launch(kernel(gpu, "", ""), "k", grid, 1)


def test_a_read_only_array_may_be_read(saxpy):
    y = np.ones(1024, np.float32)
    saxpy(1024, 2.0, READ_ONLY, y)
    assert (y == 1).all()


class Pair(ctypes.Structure):
    _fields_ = [("count", ctypes.c_int32), ("scale", ctypes.c_float)]


PAIR = struct.pack("<if", 3, 0.5)


@pytest.mark.parametrize(
    ("declaration", "value", "expected"),
    [
        (".u64 v", -2, struct.pack("<q", -2)),
        (".u64 v", None, bytes(8)),
        (".f64 v", 3, struct.pack("<d", 3)),
        (".b64 v", np.float64(3), struct.pack("<d", 3)),
        (".align 8 .b8 v[8]", PAIR, PAIR),
        (".align 8 .b8 v[8]", Pair(3, 0.5), PAIR),
        (".align 8 .b8 v[8]", np.array([(3, 0.5)], "i4,f4")[0], PAIR),
    ],
)
def test_a_value_arrives_as_its_bytes(gpu, declaration, value, expected):
    body = "ld.param.u64 %d1, [a]; ld.param.b64 %d2, [v]; st.global.b64 [%d1], %d2;"
    out = np.full(8, 0xFF, np.uint8)
    gpu.launch(kernel(gpu, f".param .u64 a, .param {declaration}", body), "k", 1, 1, [out, value])
    assert out.tobytes() == expected


def test_a_parameter_without_a_type_takes_no_plain_float(gpu):
    with pytest.raises(heddle.Error, match="give it a type"):
        gpu.launch(kernel(gpu, ".param .b32 v", ""), "k", 1, 1, [2.0])


@pytest.mark.parametrize(
    ("uses", "right", "wrong"),
    [
        ("ld.global.f32 %r1, [%d1];", "f4 c8 u1 i4,f4", "f8 i4 f2"),
        ("ld.global.b32 %r1, [%d1]; add.f32 %r2, %r1, %r1;", "f4", "f8 i4"),
        ("ld.global.u32 %r1, [%d1]; add.s32 %r2, %r1, 1;", "i4 u4", "i8 f4 i2"),
        ("cvt.rn.f64.s32 %d2, %r1; st.global.b64 [%d1], %d2;", "f8", "i8 f4"),
        ("ld.global.b32 %r1, [%d1]; add.f16x2 %r2, %r1, %r1;", "f2", "f4 i2"),
        ("atom.global.add.u32 %r1, [%d1], 1;", "i4", "i8 f4"),
        ("st.global.u32 [%d1], 0; red.global.add.f32 [%d1], %r1;", "f4", "i4"),
        (
            "mad.wide.u32 %d2, %r1, 4, %d1; cvta.to.global.u64 %d3, %d2; ld.f32 %r2, [%d3];",
            "f4",
            "i4",
        ),
        # A copy shows only how much is moved at once.
        ("ld.global.u32 %r1, [%d1];", "f4 i4 f2", "f8 i8"),
        ("ld.global.v4.f32 {%r1, %r2, %r3, %r4}, [%d1];", "f2 i4 f8", ""),
        ("ld.global.u8 %h1, [%d1];", "f8 i4", ""),
        # The register goes on to hold another pointer.
        ("mov.u64 %d2, %d1; mov.u64 %d2, other; ld.global.f32 %r1, [%d2];", "i8", ""),
    ],
)
def test_an_array_must_hold_what_the_kernel_takes_it_for(gpu, uses, right, wrong):
    module = kernel(gpu, ".param .u64 a", f"ld.param.u64 %d1, [a]; {uses}", ".global .f32 other;")
    for dtype in right.split():
        gpu.launch(module, "k", 1, 1, [np.zeros(16, dtype)], functional=True)
    for dtype in wrong.split():
        with pytest.raises(heddle.Error, match="argument 1 of 'k': the array holds"):
            gpu.launch(module, "k", 1, 1, [np.zeros(16, dtype)])


def test_a_tensor_map_describes_a_view():
    gpu = heddle.Gpu("h100", {"gpu.sm_count": 2})
    module = gpu.load_text(""".version 8.0\n.target sm_90\n.address_size 64
        .entry k(.param .align 64 .b8 map[128]) { .reg .b64 %d<3>; .shared .align 128 .b32 box[8];
        st.shared.u32 [box+20], 7; fence.proxy.async; mov.u64 %d1, map; cvta.param.u64 %d2, %d1;
        cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%d2, {4, 1}], [box];
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0; ret; }""")
    whole = np.zeros((4, 16), np.int32)
    gpu.launch(module, "k", 1, 1, [heddle.TensorMap(whole[1:, :8], box=(2, 4))])
    # Word 5 of the box is in its row 1 and column 1, and the box starts at row 1 and column 4.
    assert np.argwhere(whole == 7).tolist() == [[3, 5]]
    with pytest.raises(heddle.Error, match="argument 1 of 'k': .*16"):
        gpu.launch(module, "k", 1, 1, [heddle.TensorMap(whole, box=(2, 3))])
    with pytest.raises(heddle.Error, match="big-endian"):
        heddle.TensorMap(whole.astype(">i4"), box=(2, 4))


def test_an_integer_of_numpy_fits_untyped_bits(gpu):
    body = "ld.param.b32 %r1, [n]; ld.param.u64 %d1, [out]; st.b32 [%d1], %r1;"
    out = np.zeros(1, np.int32)
    gpu.launch(kernel(gpu, ".param .b32 n, .param .u64 out", body), "k", 1, 1, [np.int64(5), out])
    assert out[0] == 5


def test_two_texts_under_one_name_have_a_profile_each(gpu):
    for opcode in ["abs", "neg", "abs"]:
        gpu.launch(kernel(gpu, "", f"{opcode}.s32 %r1, %r1;"), "k", 1, 1)
    profiles = [(each["file"], each["launches"]) for each in gpu.record()["profiles"]]
    assert profiles == [("text.ptx", 2), ("text.ptx (2)", 1)]
