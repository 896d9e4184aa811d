"""Makes functions from the command line's own table of commands and options."""

import inspect
import json
import keyword
import numbers
import os
import re
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

from . import _native
from ._files import Files
from ._result import RankleWarning, Result


def identifier(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


def is_sequence(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def as_keywords(message: str) -> str:
    """`message` with a keyword for each flag, as in '--in-order' or '--sigma2 <V>'."""
    flag = r"(?<![\w/-])['`]?--([a-z][\w-]*)(?: <[^>]*>(?:\.\.\.)?|\[=<[^>]*>\])?['`]?"
    # Other quoted text, such as a whole command line or a user's cell, stays as it is.
    return re.sub(rf"{flag}|`[^`]*`", lambda found: f"`{identifier(found[1])}`" if found[1] else found[0], message)


@dataclass
class Parameter:
    """An argument or an option, as cli/src/embedded/describe.rs has it."""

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
        return identifier(self.name)

    def arguments(self, value: Any, files: Files) -> list[str]:
        """What the command line would have for `value`."""
        if self.kind == "flag" or (self.may_be_bare and self.is_list and isinstance(value, bool)):
            return [f"--{self.name}"] * int(self.word(value, "switch", files))
        if self.kind == "pair" and isinstance(value, Mapping):
            value = [f"{name}={int(item) if isinstance(item, bool) else item}" for name, item in value.items()]
        is_several = self.is_list and is_sequence(value) and not (self.kind == "input" and Files.is_table(value))
        words = [self.word(item, self.kind, files) for item in (value if is_several else [value])]
        return words if self.is_positional else [f"--{self.name}={word}" for word in words]

    def word(self, value: Any, kind: str, files: Files) -> str:
        # NumPy's scalars become Python's.
        value = value.item() if getattr(value, "shape", None) == () else value
        is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
        match kind:
            case "input":
                return files.path(value, self.identifier)
            case "output" if isinstance(value, str | os.PathLike):
                return os.fsdecode(value)
            case "switch" if isinstance(value, int | float) and value in (0, 1):
                return str(int(value))
            # R has no whole numbers unless it is told.
            case "integer" | "setting" | "text" if is_number and float(value).is_integer():
                return str(int(value))
            case "real" | "setting" if is_number:
                return repr(float(value))
            case "rows" if is_sequence(value) and all(map(is_sequence, value)):
                return ",".join(":".join(self.word(cell, "setting", files) for cell in row) for row in value)
            case "setting" | "pair" | "rows" | "text" if isinstance(value, str):
                return value
        raise TypeError(f"`{self.identifier}` takes {EXPECTED[kind]}, and got {value!r:.60}")


EXPECTED = {
    "output": "a path",
    "switch": "True or False",
    "integer": "a whole number",
    "real": "a number",
    "setting": "a number",
    "pair": "a mapping",
    "rows": "rows of numbers",
    "text": "a string",
}


@dataclass
class Command:
    """A command, or a group of them. Its path is the words that call it."""

    path: list[str]
    help: str
    parameters: list[Parameter]
    commands: list[Self]

    @classmethod
    def of(cls, described: dict[str, Any], group: list[str]) -> Self:
        path = [*group, described["name"]]
        parameters = [Parameter(**parameter) for parameter in described["parameters"]]
        parameters.sort(key=lambda parameter: not parameter.is_positional)
        return cls(path, described["help"], parameters, [cls.of(inner, path) for inner in described["commands"]])

    @property
    def identifier(self) -> str:
        return identifier(self.path[-1])

    @property
    def doc(self) -> str:
        lines = [f"{self.help}.", ""]
        for parameter in self.parameters:
            is_choice = parameter.choices and parameter.kind != "flag"
            choices = f" (one of: {', '.join(parameter.choices)})" if is_choice else ""
            text = f"{parameter.identifier}: {as_keywords(parameter.help)}{choices}"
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

    def run(self, values: Mapping[str, Any]) -> Result:
        options: list[str] = []
        positional: list[str] = []
        with Files() as files:
            for parameter in self.parameters:
                if (value := values.get(parameter.identifier)) is not None or parameter.is_required:
                    (positional if parameter.is_positional else options).extend(parameter.arguments(value, files))
            try:
                fields, text, html = map(files.described, _native.run([*self.path, *options, "--", *positional]))
            except _native.RankleError as error:
                error.args = (files.described(as_keywords(str(error))),)
                raise
        result = Result(json.loads(fields), text, html)
        for note in result.notes:
            if note["is_doubt"]:
                warnings.warn(note["text"], RankleWarning, stacklevel=3)
        return result


def member(command: Command) -> Callable[..., Result] | SimpleNamespace:
    """The function for a command, or the functions of a group."""
    if command.commands:
        return SimpleNamespace(**{inner.identifier: member(inner) for inner in command.commands})
    signature = command.signature

    def call(*arguments: Any, **keywords: Any) -> Result:
        return command.run(signature.bind(*arguments, **keywords).arguments)

    call.__name__, call.__qualname__ = command.identifier, ".".join(map(identifier, command.path))
    call.__module__, call.__doc__ = "rankle", command.doc
    call.__dict__["__signature__"] = signature
    return call


COMMANDS = [
    Command.of(described, []) for described in json.loads(_native.describe()) if described["name"] != "completions"
]
