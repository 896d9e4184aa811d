#!/usr/bin/env python3
"""Writes bindings/python/rankle/_commands.pyi: the types of the functions that the Python package makes from the commands.

Run it when a command or an option has changed. tests/system/test_python.py fails while the file is stale.
"""

import importlib
import json
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from project import ROOT, install_wheel

STUBS = ROOT / "bindings/python/rankle/_commands.pyi"
HEAD = """\
# Written from the commands' options by: scripts/stubs.py
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, Protocol, SupportsBytes, TypeAlias

from ._result import Result

class _Frame(Protocol):
    def __getitem__(self, column: Any, /) -> Any: ...

_Path: TypeAlias = str | PathLike[str]
_Data: TypeAlias = _Path | SupportsBytes | _Frame | Iterable[Any] | Result
"""
TYPES = {
    "flag": "bool",
    "switch": "bool",
    "input": "_Data",
    "output": "_Path",
    "integer": "int",
    "real": "float",
    "values": "Iterable[float] | Mapping[str, float] | _Frame | Result",
    "names": "str | Iterable[str]",
    "ranking": "str | Iterable[str | Iterable[str]]",
    "setting": "float | str",
    "pair": "str",
    "rows": "str | Iterable[Iterable[float]]",
    "text": "str | int",
}


def annotation(parameter: Any) -> str:
    one = TYPES[parameter.kind]
    if parameter.kind == "text" and parameter.choices:
        one = f"Literal{json.dumps(parameter.choices)}"
    types = [one]
    if parameter.is_list:
        types += [f"Iterable[{one}]"] + ["bool"] * parameter.may_be_bare
    if parameter.kind == "pair":
        types.append("Mapping[Any, Any]")
    return " | ".join(types) + ("" if parameter.is_required else " | None = None")


def stub(command: Any) -> str:
    lines = [f"{parameter.identifier}: {annotation(parameter)}," for parameter in command.parameters]
    positional = sum(parameter.is_positional for parameter in command.parameters)
    lines[positional:positional] = ["*,"] * (positional < len(lines))
    parameters = textwrap.indent("\n".join(lines), "    ")
    return f'def {command.name.split()[-1]}(\n{parameters}\n) -> Result:\n    """{command.summary}."""\n'


def stubs() -> str:
    """The file for the `rankle` that Python imports."""
    commands = importlib.import_module("rankle._calls").COMMANDS
    members: dict[str, str] = {}
    for command in commands:
        first, *inner = command.name.split()
        method = textwrap.indent(f"@staticmethod\n{stub(command)}", "    ")
        members[first] = members.get(first, f"class {first}:\n") + method if inner else stub(command)
    return "\n".join([HEAD, *members.values(), f"__all__ = {json.dumps(list(members))}\n"])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        install_wheel(Path(folder))
        sys.path.insert(0, folder)
        STUBS.write_text(stubs())
