"""The same bits on every processor, no panic, the budgets, and the libraries for phones."""

import json
import platform
import shutil

import pytest
from project import FINNISH, ROOT, command, library, on_board, rankle, run
from reference import PROGRAM

# The micro:bit's 16 kB cannot hold the larger learners, so its emulation gets more.
LARGER_M0 = ["FLASH_m0=1048576", "RAM_m0=4194304"]


@pytest.fixture
def folder(reference, tmp_path):
    for file in [*reference.glob("*.pack"), reference / "packs.txt"]:
        shutil.copy(file, tmp_path)
    return tmp_path


def assert_same_snapshots(reference, folder):
    snapshots = [f"{name}.snapshot" for name in (reference / "packs.txt").read_text().split()]
    assert [name for name in snapshots if (folder / name).read_bytes() != (reference / name).read_bytes()] == []


@pytest.mark.parametrize("cpu", ["native", "Nehalem", "Haswell", "Haswell,-xsave"])
def test_prepared_tableaux_give_the_same_snapshots_at_each_vector_width(cpu, reference, folder):
    if cpu != "native" and platform.machine() != "x86_64":
        pytest.skip("this machine's library is not for x86-64")
    run(*([] if cpu == "native" else ["qemu-x86_64", "-cpu", cpu]), reference / "reference", "prepared", cwd=folder)
    assert_same_snapshots(reference, folder)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this machine's command is not for x86-64")
def test_the_command_leaves_alone_vectors_that_the_system_has_not_enabled():
    arguments = ["learn", FINNISH, "--json"]
    emulated = run("qemu-x86_64", "-cpu", "Haswell,-xsave", command(), *arguments)
    assert json.loads(emulated)["values"] == json.loads(rankle(*arguments))["values"]


def test_aarch64_gives_the_same_snapshots(reference, folder):
    run("aarch64-linux-gnu-gcc", "-O2", "-static", "-Iinclude", PROGRAM, library("aarch64"), "-o", folder / "reference")
    for arguments in [[], ["prepared"]]:
        run("qemu-aarch64", "reference", *arguments, cwd=folder)
        assert_same_snapshots(reference, folder)


@pytest.mark.parametrize("board", ["m4f", "m0"])
def test_a_cortex_m_gives_the_same_snapshots(board, reference, folder):
    on_board(PROGRAM, board, folder, *LARGER_M0)
    assert_same_snapshots(reference, folder)


def test_with_its_own_floats_rankle_escapes_routines_that_an_sdk_wraps(reference, folder):
    """The Pico's SDK wraps the compiler's routines in its own. Here they are wrapped in `abort`."""
    own = folder / "own.a"
    tools = ["-DREADELF=arm-none-eabi-readelf", "-DOBJCOPY=arm-none-eabi-objcopy"]
    run("cmake", *tools, f"-DFROM={library('m0')}", f"-DTO={own}", "-P", "ffi/packaging/own_floats.cmake")
    names = ["finnish-gla", "finnish-sga"]
    (folder / "packs.txt").write_text("\n".join(names))
    routines = ["__aeabi_fmul", "__aeabi_fdiv", "__aeabi_fcmplt"]
    wrapped = "BOARD_CFLAGS=-Wl" + "".join(f",--wrap={name},--defsym=__wrap_{name}=abort" for name in routines)
    on_board(PROGRAM, "m0", folder, *LARGER_M0, wrapped, f"BOARD_LIBC={own}")
    for name in names:
        assert (folder / f"{name}.snapshot").read_bytes() == (reference / f"{name}.snapshot").read_bytes()
    with pytest.raises(RuntimeError, match=r"run\] Error"):
        on_board(PROGRAM, "m0", folder, *LARGER_M0, wrapped)


@pytest.mark.parametrize(
    ("unit", "page", "erased_faults"), [(16, 384, 0), (256, 4096, 0), (512, 2048, 1)], ids=["small", "pico", "lpc55"]
)
def test_the_store_loses_no_finished_save_in_simulated_flash(unit, page, erased_faults, tmp_path):
    part = [f"-DBOARD_UNIT={unit}", f"-DBOARD_PAGE={page}", f"-DERASED_FAULTS={erased_faults}"]
    folders = ["-Iinclude", "-Iexamples/firmware", "-Iexamples/firmware/board"]
    run("cc", "-O2", *part, *folders, PROGRAM.with_name("flash.c"), library("host"), "-o", tmp_path / "flash")
    assert int(run(tmp_path / "flash")) > 100


@pytest.mark.parametrize("target", ["host", "m4f", "m0"])
def test_no_exported_function_can_panic_or_allocate(target):
    assert "none of the" in run("scripts/prove", target)


def test_the_gla_is_within_its_budget():
    assert "within its budget" in run("scripts/budgets.py", RANKLE=str(command()))


def test_the_firmware_goes_on_after_each_restart_and_both_boards_agree():
    m4f, m0 = (
        run("make", "-s", "-C", ROOT / "examples/firmware", f"run-{board}", RANKLE=str(command())).splitlines()[-7:]
        for board in ["m4f", "m0"]
    )
    assert m4f == m0
    assert [line.replace("saved after", "booted with") for line in m4f[1::2]] == m4f[2::2]
    first, last = (int(line.split()[-1].rstrip("%")) for line in (m4f[0], m4f[-1]))
    assert abs(last - 90) < abs(first - 90) / 2
