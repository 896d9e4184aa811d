"""A function for each command. scripts/stubs.py writes their types."""

from ._calls import members

globals().update(_members := members())
__all__ = list(_members)
