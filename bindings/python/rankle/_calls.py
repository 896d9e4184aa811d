"""Makes a function of each command, from the table of commands and parameters that the library describes."""

import inspect
import json
import keyword
import os
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from . import _native
from ._files import as_file, columns_of, labelled
from ._result import RankleWarning, Result


def is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray | memoryview | Mapping)


def plain(value: Any) -> Any:
    """`value` with Python's own numbers, lists and dicts in place of those of NumPy and pandas."""
    if getattr(value, "shape", None) == ():
        return value.item()
    if isinstance(value, Mapping):
        return {name: plain(item) for name, item in value.items()}
    return [plain(item) for item in value] if is_sequence(value) else value


@dataclass
class Parameter:
    """An argument or an option: `door::Parameter` in rankle-host."""

    name: str
    help: str
    kind: str
    choices: list[str]
    is_positional: bool
    is_required: bool
    is_list: bool
    may_be_bare: bool

    @property
    def identifier(self) -> str:
        name = self.name.replace("-", "_")
        return f"{name}_" if keyword.iskeyword(name) else name

    def convert(self, value: Any) -> Any:
        """`value` as the library takes it. The library checks its type and its range."""
        if self.kind == "input":
            is_several = self.is_list and is_sequence(value) and columns_of(value) is None
            return [as_file(item, self.identifier) for item in value] if is_several else as_file(value, self.identifier)
        if self.kind == "values" and isinstance(value, Result):
            value = value.to_rows("values")
        if self.kind == "values" and not isinstance(value, Mapping) and (columns := dict(columns_of(value) or [])):
            # A table of weights, such as `to_frame` gives.
            if not {"constraint", "value"} <= columns.keys():
                raise TypeError("a table for `values` needs the columns `constraint` and `value`")
            value = labelled(columns["constraint"], columns["value"])
        elif self.kind in ("values", "pair") and hasattr(value, "to_dict") and value.index.dtype.kind not in "iu":
            value = labelled(value.index, value)
        return value if isinstance(value, os.PathLike) else plain(value)


@dataclass
class Command:
    """A command. Its name may have two words, as `tagger train` has."""

    name: str
    summary: str
    parameters: list[Parameter]

    @property
    def doc(self) -> str:
        lines = [f"{self.summary}.", ""]
        for parameter in self.parameters:
            choices = f" (one of: {', '.join(parameter.choices)})" if parameter.kind == "text" else ""
            text = f"{parameter.identifier}: {parameter.help}{choices if parameter.choices else ''}"
            lines.append(textwrap.fill(text, 100, subsequent_indent="    "))
        return "\n".join(lines)

    @property
    def signature(self) -> inspect.Signature:
        return inspect.Signature(
            [
                inspect.Parameter(
                    parameter.identifier,
                    inspect.Parameter.POSITIONAL_OR_KEYWORD
                    if parameter.is_positional
                    else inspect.Parameter.KEYWORD_ONLY,
                    default=inspect.Parameter.empty if parameter.is_required else None,
                )
                for parameter in self.parameters
            ]
        )

    def function(self) -> Callable[..., Result]:
        signature, parameters = self.signature, {parameter.identifier: parameter for parameter in self.parameters}

        def call(*arguments: Any, **keywords: Any) -> Result:
            given = [
                (parameters[name], value) for name, value in signature.bind(*arguments, **keywords).arguments.items()
            ]
            options = [(own.name, own.convert(value)) for own, value in given if value is not None or own.is_required]
            result = Result(_native.run(self.name, options))
            for note in result.notes:
                if note["is_doubt"]:
                    warnings.warn(note["text"], RankleWarning, stacklevel=2)
            return result

        call.__name__, call.__qualname__ = self.name.split()[-1], self.name.replace(" ", ".")
        call.__module__, call.__doc__ = "rankle", self.doc
        call.__dict__["__signature__"] = signature
        return call


def command_of(described: dict[str, Any]) -> Command:
    parameters = [Parameter(*(own[name] for name in Parameter.__annotations__)) for own in described["parameters"]]
    parameters.sort(key=lambda parameter: not parameter.is_positional)
    return Command(described["name"], described["summary"], parameters)


def members() -> dict[str, Any]:
    """The function of each command by its name. Those of `coach` and `tagger` are in a namespace each."""
    found: dict[str, Any] = {}
    for command in COMMANDS:
        match command.name.split():
            case [group, name]:
                setattr(found.setdefault(group, SimpleNamespace()), name, command.function())
            case _:
                found[command.name] = command.function()
    return found


COMMANDS = [command_of(described) for described in json.loads(_native.describe())]
