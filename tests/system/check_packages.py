"""Each package, installed from its file into a project outside the checkout. These build for many targets and fetch
from PyPI and npm, so they run only when named. check_swift.py does the same for Swift.

scripts/tools && scripts/tools packages && pytest tests/system/check_packages.py
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from guide import follow, program
from lesson import SPOKEN_SINK, after_a_breath, lesson
from pages import phone
from project import FINNISH, ROOT, TOOLS, VERSION, kotlin_jars, run

SINK = ROOT / "examples/coach/sink.wav"
FIT = f"import rankle; print(rankle.learn({str(FINNISH)!r}, theory='maxent').mean_absolute_error)"


def test_the_workflows_pass_their_linter():
    assert run("actionlint", *(ROOT / ".github/workflows").iterdir()) == ""


# Python


@pytest.mark.parametrize("source", ["wheel", "git", "sdist"])
def test_pip_installs_the_package_and_the_command(source, tmp_path):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        package = run("scripts/wheel", "--debug").strip()
        assert "-abi3-" in package
    if source == "sdist":
        run(TOOLS / "python/bin/maturin", "sdist", "--out", tmp_path)
        package = tmp_path / f"rankle-{VERSION}.tar.gz"
    run(sys.executable, "-m", "venv", tmp_path / "env")
    # Unoptimised and in the checkout's folder, so that its dependencies are already built.
    quickly = {"MATURIN_PEP517_ARGS": "--profile dev", "CARGO_TARGET_DIR": str(ROOT / "target")}
    run("env/bin/pip", "install", package, cwd=tmp_path, **quickly)
    assert float(run("env/bin/python", "-c", FIT, cwd=tmp_path, PATH="")) < 0.06
    assert "Log likelihood" in run("env/bin/rankle", "learn", FINNISH, cwd=tmp_path, PATH="")


def test_r_calls_the_python_package(tmp_path):
    # R loads Python as a library, which the system's Python has.
    run("/usr/bin/python3", "-m", "venv", tmp_path / "env")
    run("env/bin/pip", "install", run("scripts/wheel", "--debug").strip(), "pandas<3", "numpy<2", cwd=tmp_path)
    (tmp_path / "fit.R").write_text(program("python.md", "r"))
    printed = run("Rscript", "fit.R", cwd=tmp_path, RETICULATE_PYTHON=str(tmp_path / "env/bin/python"))
    assert re.search(r"NoCoda +1\.09", printed), printed


# npm


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """A copy of the lesson, with the tarball installed."""
    folder = tmp_path_factory.mktemp("npm") / "page"
    shutil.copytree(ROOT / "examples/web", folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    shutil.copy(SINK, folder)
    run("npm", "install", run("scripts/web").strip(), "esbuild@0.28", cwd=folder)
    return folder


def test_the_tarball_listens_as_the_guide_says(page):
    (page / "listen.mjs").write_text(program("start.md", "js").replace("examples/coach/", ""))
    assert run("node", "listen.mjs", cwd=page).startswith("think: S for TH.")


def test_the_lesson_works_in_the_development_server(page):
    command = ["node_modules/.bin/vite", "--host", "127.0.0.1"]
    with subprocess.Popen(command, cwd=page, stdout=subprocess.PIPE, text=True) as server, phone() as browser:
        try:
            tab = browser.new_page()
            tab.goto(next(word for line in server.stdout for word in line.split() if word.startswith("http:")))
            tab.locator("input[type=file]").set_input_files(SINK)
            assert tab.inner_text(".sentence mark") == "th"
        finally:
            server.terminate()


PROGRAMS = {
    "unbundled": """
        import { Tutor } from "/node_modules/rankle/tutor/index.js";
        window.attempt = await (await Tutor.open()).record("I think so.");""",
    "esbuild": """
        import { init } from "rankle";
        import { Listener } from "rankle/listen";
        import core from "rankle/rankle.wasm";
        import wasm from "rankle/listen.wasm";
        import model from "rankle/english.onnx";
        import pack from "rankle/english.pack";
        await init(core);
        const listener = await Listener.open({ wasm, model, pack });
        window.attempt = listener.listen(await (await fetch("sink.wav")).arrayBuffer(), "I think so.");""",
}


@pytest.mark.parametrize("way", PROGRAMS)
def test_a_page_listens_without_vite(way, page, tmp_path):
    (page / "main.js").write_text(PROGRAMS[way])
    if way == "esbuild":
        options = ["--bundle", "--format=esm", "--loader:.wasm=file", "--loader:.gzip=file", "--allow-overwrite"]
        run("npx", "esbuild", "main.js", *options, "--outfile=main.js", cwd=page)
    (page / "bare.html").write_text('<script type="module" src="main.js"></script>')
    with lesson(page, tmp_path) as visit:
        visit.microphone.write_bytes(after_a_breath(SPOKEN_SINK))
        tab = visit.browser.new_page()
        tab.goto(f"http://localhost:{visit.server.server_port}/bare.html")
        phones = tab.wait_for_function("window.attempt?.phones").json_value()
    assert [(own["phone"], own["instead"]) for own in phones if own["flagged"]] == [("TH", "S")]


def test_the_tarball_describes_itself_and_its_types_need_no_dom(page):
    package = page / "node_modules/rankle"
    assert json.loads((package / "package.json").read_text())["version"] == VERSION
    assert all((package / name).is_file() for name in ["README.md", "LICENSE-MIT", "LICENSE-APACHE"])
    (page / "server.mts").write_text('import { init } from "rankle";\nawait init(new Uint8Array(8));')
    options = ["--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022", "--typeRoots", "none"]
    assert run("tsc", "--noEmit", *options, "server.mts", cwd=page) == ""


@pytest.mark.parametrize("format", ["cjs", "esm"])
def test_a_bundle_runs_on_the_bytes_that_it_is_given(format, page):
    (page / "bytes.ts").write_text(
        'import { Reranker, init } from "rankle";\n// @ts-ignore\nimport wasm from "rankle/rankle.wasm";\n'
        "init(wasm).then(() => console.log(new Reranker().predict([1, 2].map((score) => ({ score, features: [] })))));"
    )
    run("tsc", "--noEmit", "--strict", "--module", "preserve", "--target", "es2022", "bytes.ts", cwd=page)
    bundle = page.parent / f"bundle.{format[0].replace('e', 'm')}js"
    options = ["--bundle", "--loader:.wasm=binary", f"--format={format}", "--target=node20", f"--outfile={bundle}"]
    run("npx", "esbuild", "bytes.ts", *options, cwd=page)
    assert run("node", bundle) == "1\n"


# Android


@pytest.fixture(scope="module")
def aar(tmp_path_factory):
    """The AAR, unpacked, with its POM."""
    folder = tmp_path_factory.mktemp("aar")
    *_, archive, pom = run("scripts/android").split()
    with zipfile.ZipFile(archive) as contents:
        contents.extractall(folder)
    shutil.copy(pom, folder / "pom.xml")
    return folder


@pytest.mark.parametrize(("abi", "machine"), [("arm64-v8a", "AArch64"), ("armeabi-v7a", "ARM"), ("x86_64", "X86-64")])
def test_an_android_library_needs_only_libc_and_fits_large_pages(abi, machine, aar):
    library = aar / "jni" / abi / "librankle_jni.so"
    described = run("readelf", "--wide", "--file-header", "--dynamic", "--segments", "--dyn-syms", library)
    assert re.search(f"Machine:.* {machine}\n", described) and "TEXTREL" not in described
    assert re.findall(r"NEEDED.*\[(.*)\]", described) == ["libc.so"]
    natives = "".join(file.read_text() for file in (ROOT / "bindings/android/src/main/kotlin").rglob("*.kt"))
    assert set(re.findall(r"Java_rankle_\w+?_(\w+)", described)) == set(re.findall(r"external fun (\w+)", natives))
    segments = [line.split() for line in described.splitlines()]
    assert {fields[-1] for fields in segments if fields[:1] == ["LOAD"]} == {"0x4000"}
    # What is made read-only after loading must end with a page, or it would take data that is written with it.
    ends = [int(fields[2], 16) + int(fields[5], 16) for fields in segments if fields[:1] == ["GNU_RELRO"]]
    assert [end % 0x4000 for end in ends] == [0]


def test_the_manifest_compiles_and_the_pom_describes_the_aar(aar):
    framework = "/usr/share/android-framework-res/framework-res.apk"
    run("aapt", "package", "-f", "-M", "AndroidManifest.xml", "-I", framework, "-F", "library.apk", cwd=aar)
    assert "sdkVersion:'26'" in run("aapt", "dump", "badging", "library.apk", cwd=aar)
    pom = ElementTree.parse(aar / "pom.xml")
    assert [pom.findtext(f"{{*}}{name}") for name in ["version", "packaging"]] == [VERSION, "aar"]


def test_the_aar_runs_on_a_jvm_after_shrinking(aar, coach_pack):
    standard = kotlin_jars()[0]
    run("kotlinc", "-cp", "classes.jar", ROOT / "examples/coach/Coach.kt", "-d", "app.jar", cwd=aar)
    rules = ["-injars app.jar:classes.jar(!META-INF/**) -outjars shrunk.jar -include proguard.txt -dontoptimize"]
    # This ProGuard cannot read the JDK's classes, so it is told what overrides them.
    rules += [f"-libraryjars {standard}(!META-INF/**) -dontwarn -dontpreverify"]
    rules += ["-keep class CoachKt { public static void main(...); } -keepclassmembers enum * { *; }"]
    run("proguard", *rules, cwd=aar)
    assert "rankle/Pack.class" not in zipfile.ZipFile(aar / "shrunk.jar").namelist()
    # This machine's C library stands in for Android's.
    (aar / "libc.so").symlink_to(run("cc", "-print-file-name=libc.so.6").strip())
    options = ["-Xverify:none", "-Djava.library.path=jni/x86_64", "-cp", f"shrunk.jar{os.pathsep}{standard}"]
    printed = run("java", *options, "CoachKt", coach_pack, cwd=aar, LD_LIBRARY_PATH=str(aar))
    options[-1] = os.pathsep.join(["app.jar", "classes.jar", str(standard)])
    assert printed == run("java", *options[1:], "CoachKt", coach_pack, cwd=aar, LD_LIBRARY_PATH=str(aar)) != ""


# CMake and the shared library

RISC_V = f"-DCMAKE_TOOLCHAIN_FILE={ROOT}/examples/firmware/board/rv32imc.cmake"


def cargo_for(target):
    """The environment in which cargo can build for a target, as scripts/cross arranges it."""
    if Path(run("rustc", "--print", "target-libdir", "--target", target).strip()).is_dir():
        return {}
    toolchain = TOOLS / f"rust-{run('rustc', '--version').split()[1]}"
    path = f"{toolchain}/bin{os.pathsep}{os.environ['PATH']}"
    return {"PATH": path, "RUSTC_BOOTSTRAP": "1", "CARGO_UNSTABLE_BUILD_STD": "core"}


def test_risc_v_gives_the_same_bytes_in_a_project_that_fetches_rankle(reference, tmp_path):
    for file in [*(ROOT / "tests/system/devices").iterdir(), *reference.glob("*.pack"), reference / "packs.txt"]:
        shutil.copy(file, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.19)
        project(device C)
        include(FetchContent)
        FetchContent_Declare(rankle GIT_REPOSITORY {ROOT.as_uri()} GIT_TAG {run("git", "rev-parse", "HEAD").strip()})
        FetchContent_MakeAvailable(rankle)
        foreach(name reference speech)
          add_executable(${{name}} ${{name}}.c)
          target_link_libraries(${{name}} rankle::static)
          add_custom_target(run_${{name}} ALL ${{name}} WORKING_DIRECTORY ${{PROJECT_SOURCE_DIR}})
        endforeach()
    """)
    environment = cargo_for("riscv32imc-unknown-none-elf")
    run("cmake", "-B", "build", RISC_V, f"-DRANKLE_TARGET_DIR={ROOT}/target/cmake", cwd=tmp_path, **environment)
    run("cmake", "--build", "build", cwd=tmp_path, **environment)
    expected = [f"{name}.snapshot" for name in (reference / "packs.txt").read_text().split()]
    expected += [file.name for file in reference.glob("*.expected")]
    assert [name for name in expected if (tmp_path / name).read_bytes() != (reference / name).read_bytes()] == []


def test_no_exported_function_can_panic_on_risc_v():
    assert "none of the" in run("scripts/prove", "rv32")


def configure(folder, compiler, lines):
    project = f"cmake_minimum_required(VERSION 3.19)\nproject(device C)\n{lines}\nadd_subdirectory({ROOT} rankle)\n"
    (folder / "CMakeLists.txt").write_text(project)
    options = ["-DCMAKE_SYSTEM_NAME=Generic", "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"]
    options += [f"-DCMAKE_C_COMPILER={compiler}", "-DCMAKE_BUILD_TYPE=Release"]
    return run("cmake", "-B", "build", *options, cwd=folder)


ARM, RV = "arm-none-eabi-gcc", "riscv64-unknown-elf-gcc"


@pytest.mark.parametrize(
    ("compiler", "flags", "target"),
    [
        (ARM, "-mcpu=cortex-m0plus", "thumbv6m-none-eabi"),
        (ARM, "-mcpu=cortex-m3", "thumbv7m-none-eabi"),
        (ARM, "-mcpu=cortex-m4 -mfloat-abi=softfp", "thumbv7em-none-eabi"),
        (ARM, "-mcpu=cortex-m7 -mfloat-abi=hard", "thumbv7em-none-eabihf"),
        (ARM, "-mcpu=cortex-m33 -mfloat-abi=hard", "thumbv8m.main-none-eabihf"),
        (ARM, "-mcpu=cortex-m4 $<$<COMPILE_LANGUAGE:C,CXX>:-mfloat-abi=hard>", "thumbv7em-none-eabihf"),
        (ARM, '"$<$<COMPILE_LANGUAGE:C>:-Wall;-mcpu=cortex-m7;-mfloat-abi=hard>"', "thumbv7em-none-eabihf"),
        (ARM, '-mcpu=cortex-m4 "SHELL:-mfloat-abi=hard -mfpu=fpv4-sp-d16"', "thumbv7em-none-eabihf"),
        (ARM, '"$<$<CONFIG:Release>:SHELL:-mthumb -mcpu=cortex-m3>"', "thumbv7m-none-eabi"),
        (ARM, "-mcpu=cortex-m4 $<$<CONFIG:Debug>:-mfloat-abi=hard>", "thumbv7em-none-eabi"),
        (ARM, "-mcpu=$<IF:$<BOOL:ON>,cortex-m23,cortex-m4>", "thumbv8m.base-none-eabi"),
        (ARM, '-mcpu=cortex-m0 "SHELL:-include later.h" $<TARGET_PROPERTY:app,NONE> -Werror', "thumbv6m-none-eabi"),
        ("clang", "-target thumbv7em-none-eabihf -mcpu=cortex-m4", "thumbv7em-none-eabihf"),
        (RV, "-march=rv32imac -mabi=ilp32", "riscv32imac-unknown-none-elf"),
        ("aarch64-linux-gnu-gcc", "", "aarch64-unknown-linux-gnu"),
        (ARM, "", None),
        (RV, "-march=rv32imafdc -mabi=ilp32d", None),
    ],
)
def test_cmake_finds_the_target_from_the_compiler(compiler, flags, target, tmp_path):
    lines = f"add_compile_options({flags})\nadd_library(app INTERFACE)"
    if target:
        assert f"building for {target};" in configure(tmp_path, compiler, lines)
    else:
        with pytest.raises(RuntimeError, match="RANKLE_TARGET"):
            configure(tmp_path, compiler, lines)


def test_cmake_heeds_the_flags_of_the_build_type(tmp_path):
    lines = 'set(CMAKE_C_FLAGS -mcpu=cortex-m4)\nset(CMAKE_C_FLAGS_RELEASE "-Os -mfloat-abi=hard")'
    assert "building for thumbv7em-none-eabihf;" in configure(tmp_path, ARM, lines)


def test_under_the_picos_sdk_rankle_calls_none_of_its_float_routines(tmp_path):
    lines = f'set(PICO_SDK_PATH sdk)\nset(RANKLE_TARGET_DIR {ROOT}/target CACHE PATH "")'
    configure(tmp_path, ARM, f"{lines}\nadd_compile_options(-mcpu=cortex-m0plus)")
    run("cmake", "--build", "build", "--target", "rankle_cargo", cwd=tmp_path, **cargo_for("thumbv6m-none-eabi"))
    symbols = run("readelf", "--syms", "--wide", tmp_path / "build/rankle/librankle_ffi.a")
    called = re.findall(r" UND (\w+)", symbols)
    assert "rankle___aeabi_fmul" in called and [name for name in called if re.match("__aeabi_[fd]|sqrt", name)] == []


def test_a_project_builds_rankle_as_a_subdirectory(tmp_path):
    follow("linking.md", tmp_path)
    (tmp_path / "device/rankle").symlink_to(ROOT)
    shutil.copy(tmp_path / "app/main.c", tmp_path / "device")
    run("cmake", "-B", "build", f"-DRANKLE_TARGET_DIR={ROOT}/target", cwd=tmp_path / "device")
    run("cmake", "--build", "build", cwd=tmp_path / "device")
    assert run(tmp_path / "device/build/app") == "gla has 2 constraints\n"


@pytest.mark.skipif(os.geteuid() != 0, reason="a private /usr/local takes root")
def test_the_shared_library_loads_from_usr_local(tmp_path):
    (tmp_path / "main.c").write_text(program("linking.md", "c"))
    # The mounts are private, so this machine's own /usr/local and its cache of libraries stay as they are.
    script = f"""
        cp -a /etc etc && mount --bind etc /etc
        for folder in /usr/local/lib /usr/local/include /var/cache/ldconfig; do mount -t tmpfs none $folder; done
        {ROOT}/scripts/install && cc main.c $(pkg-config --cflags --libs rankle) && ./a.out
    """
    printed = run("unshare", "--mount", "bash", "-ec", script, cwd=tmp_path)
    assert printed == f"installed rankle {VERSION} in /usr/local\ngla has 2 constraints\n"
