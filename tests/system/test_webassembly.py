"""The host as WebAssembly: each command, on files in memory, answers as the native command does."""

import json
import subprocess
from pathlib import Path

import pytest
from command import rankle
from project import FINNISH, ROOT, run

pytestmark = pytest.mark.needs("node")
DATA, COACH = ROOT / "examples/data", ROOT / "examples/coach"
TARGET = "wasm32-wasip1"


@pytest.fixture(scope="module")
def ask():
    if not Path(run("rustc", "--print", "target-libdir", "--target", TARGET).strip()).is_dir():
        pytest.skip(f"needs Rust's standard library for {TARGET}")
    run("cargo", "build", "--locked", "--quiet", "-p", "rankle-host", "--example", "webassembly", "--target", TARGET)
    node = ["node", ROOT / "tests/system/host.mjs", ROOT / "target" / TARGET / "debug/examples/webassembly.wasm"]

    def answer(command, options, *limit):
        def in_memory(path):
            return {"name": path.name, "bytes": list(path.read_bytes())}

        request = json.dumps({"command": command, "options": options}, default=in_memory)
        done = subprocess.run([*node, *limit], input=request, capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    return answer


def leaves(value):
    """The numbers and strings of some JSON in order, without timings or folders."""
    if isinstance(value, dict):
        value = [own for key, own in value.items() if key not in ("seconds", "tokens_per_second")]
    if isinstance(value, list):
        return [leaf for own in value for leaf in leaves(own)]
    return [value.replace(f"{DATA}/", "") if isinstance(value, str) else value]


@pytest.mark.parametrize(
    ("command", "file", "options"),
    [
        ("show", FINNISH, {}),
        ("rank", DATA / "vcvc.tsv", {}),
        ("learn", FINNISH, {"theory": "maxent"}),
        ("learn", FINNISH, {"learner": "gla", "runs": 3, "data": 2000}),
        ("learn", COACH / "simulated.tsv", {"rules": COACH / "persian.toml", "data": 300, "learner": "bayes"}),
        ("eval", DATA / "vcvc.tsv", {"values": [1, 2, 3, 4, 5], "theory": "hg"}),
        ("typology", DATA / "vcvc.tsv", {"weights": True}),
        ("compare", FINNISH, {"without": "*Lapse"}),
    ],
)
def test_the_result_is_the_native_one(ask, command, file, options):
    def flag(name, value):
        text = ",".join(map(str, value)) if isinstance(value, list) else value
        return f"--{name}" if value is True else f"--{name}={text}"

    native = rankle(command, file, *(flag(*option) for option in options.items()))
    answer = ask(command, {"file": file} | options)
    # Each platform has its own exp and ln for f64.
    expected = [pytest.approx(own, rel=1e-4, abs=1e-6) if isinstance(own, float) else own for own in leaves(native)]
    assert leaves(answer["result"]) == expected


@pytest.mark.parametrize(("command", "name"), [("pack", "finnish.pack"), ("convert", "finnish.docx")])
def test_a_written_file_is_the_native_one(ask, tmp_path, command, name):
    rankle(command, FINNISH, "-o", tmp_path / name)
    [written] = ask(command, {"file": FINNISH, "output": name})["files"]
    assert bytes(written["bytes"]) == (tmp_path / name).read_bytes()


def test_an_accent_is_trained(ask):
    [pack] = ask("coach train", {"output": "english.pack", "most": 100})["files"]
    assert bytes(pack["bytes"]).startswith(b"RKLP")


def test_the_page_cancels(ask):
    answer = ask("learn", {"file": FINNISH, "learner": "gla", "data": 4_000_000_000}, "0.2")
    assert "cancelled" in answer["error"]
