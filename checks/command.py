"""The command, for checks that run it. `RANKLE` names a build to use in place of the release one."""

import functools
import json
import os
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


@functools.cache
def program() -> Path:
    if "RANKLE" in os.environ:
        return Path(os.environ["RANKLE"])
    subprocess.run(["cargo", "build", "--release", "-p", "rankle-cli"], cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/rankle"


def rankle(*arguments: str | Path) -> Any:
    """Run a command that must succeed, and give its JSON."""
    run = subprocess.run([program(), *arguments, "--json"], capture_output=True, encoding="utf-8", check=False)
    print(run.stderr)
    run.check_returncode()
    return json.loads(run.stdout)
