"""The checks in a checkout that has no ../shared."""

import shutil
import sys

from project import ROOT, run


def test_each_check_is_still_found_and_those_that_read_it_are_listed_as_skipped(tmp_path):
    checkout, skipped = tmp_path / "rankle", tmp_path / "skipped.txt"
    checkout.mkdir()
    for entry in ROOT.iterdir():
        # Copied and not linked, since their files find the root by resolving their own paths.
        if entry.name in ["tests", "scripts"]:
            shutil.copytree(entry, checkout / entry.name, ignore=shutil.ignore_patterns("corpus"))
        elif not entry.name.startswith("."):
            (checkout / entry.name).symlink_to(entry)

    def skipped_by(*arguments):
        # Nothing gets as far as running the command, so none is built.
        run(sys.executable, "-m", "pytest", *arguments, cwd=checkout, RANKLE_SKIPPED=str(skipped), RANKLE="unused")
        return skipped.read_text()

    # A file that reads ../shared while it is imported would lose its other checks too.
    assert skipped_by("--collect-only", "tests/system") == ""
    assert (
        skipped_by("tests/system/test_paper.py", "-k", "cogetos")
        == "needs ../shared: 8 of tests/system/test_paper.py\n"
    )
