"""The command's JSON, and the folder of other people's data, for checks that need them."""

import json
from pathlib import Path
from typing import Any

import project

SHARED = project.ROOT.parent / "shared"


def rankle(*arguments: str | Path) -> Any:
    """Run a command that must succeed, and give its JSON."""
    return json.loads(project.rankle(*arguments, "--json"))
