"""A function for each command that the command line has. scripts/stubs.py writes their types."""

from ._calls import COMMANDS, member

globals().update({command.identifier: member(command) for command in COMMANDS})
__all__ = [command.identifier for command in COMMANDS]
