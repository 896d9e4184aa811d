"""The packaged crates, and `cargo install` from them and from git."""

import json
import shutil
from pathlib import Path

import pytest
from project import FINNISH, ROOT, command, run
from release import CRATES


@pytest.fixture
def install(tmp_path):
    # With the checkout's own profile and folder, the dependencies are already built.
    manifest = (ROOT / "Cargo.toml").read_text()
    (tmp_path / "profiles.toml").write_text(manifest[manifest.index("[profile.") :])
    options = ["--debug", "--locked", "--config", "profiles.toml", "--target-dir", ROOT / "target", "--root", "root"]
    yield lambda *source: run("cargo", "install", *options, *source, cwd=tmp_path)
    # That linked another build here. The next `cargo build` links the checkout's again.
    (ROOT / "target/debug/rankle").unlink(missing_ok=True)


def assert_it_learns_and_packs(folder):
    shutil.copy(FINNISH, folder)
    learnt = run("root/bin/rankle", "learn", "finnish.tsv", "-o", "fitted.snapshot", "--json", cwd=folder)
    assert json.loads(learnt)["mean_absolute_error"] < 0.06
    run("root/bin/rankle", "pack", "finnish.tsv", "--model", "fitted.snapshot", "-o", "finnish.pack", cwd=folder)
    assert (folder / "finnish.pack").read_bytes().startswith(b"RKLP")


def test_installing_from_git(install, tmp_path):
    install("--git", ROOT.as_uri(), "rankle-cli")
    assert_it_learns_and_packs(tmp_path)


@pytest.fixture
def folders(tmp_path):
    """Each crate's name, and the folder into which its package is unpacked."""
    packages = [f"--package={crate}" for crate in CRATES]
    run("cargo", "package", *packages, "--no-verify", "--allow-dirty", "--target-dir", tmp_path)
    (tmp_path / "crates").mkdir()
    for crate in (tmp_path / "package").glob("*.crate"):
        run("tar", "-xf", crate, cwd=tmp_path / "crates")
    return {folder.name.rsplit("-", 1)[0]: folder for folder in (tmp_path / "crates").iterdir()}


def test_each_package_has_its_licences_and_every_file_that_the_compiler_reads(folders):
    for folder in folders.values():
        assert (folder / "README.md").is_file()
        for licence in ["LICENSE-MIT", "LICENSE-APACHE"]:
            assert (folder / licence).read_bytes() == (ROOT / licence).read_bytes()
    # Cargo lists those files beside the command, as a rule for make.
    sources = [Path(name).resolve() for name in command().with_suffix(".d").read_text().split()[1:]]
    homes = {ROOT / path: folders[crate] for crate, path in CRATES.items()}
    assert len(sources) > 300
    for source in sources:
        home = next(parent for parent in source.parents if parent in homes)
        assert (homes[home] / source.relative_to(home)).is_file()


def test_installing_the_packaged_crates(install, folders, tmp_path):
    # Patches stand in for the registry, to which the crates would be published.
    patches = [f'--config=patch.crates-io.{crate}.path="{folders[crate]}"' for crate in list(CRATES)[:-1]]
    run("cargo", "update", "--quiet", "--workspace", *patches, cwd=folders["rankle-cli"])
    install("--path", folders["rankle-cli"], *patches)
    shutil.rmtree(tmp_path / "crates")
    assert_it_learns_and_packs(tmp_path)
