"""Loads compiled modules without the packages around them, and others only when they are needed.

The hook runs twice for every tool call. With ordinary imports of these, it takes 1.55 times the CPU.
"""

from __future__ import annotations

from _blake2 import blake2b  # hashlib's own, without loading OpenSSL
from _frozen_importlib_external import PathFinder  # importlib's own, without loading `warnings`

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

__all__ = ["LaterModule", "binding_of", "blake2b"]


class LaterModule:
    """A module that is imported at its first use. For code that runs too often to hold an `import` statement."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        value = getattr(__import__(self._name, fromlist=[name]), name)
        setattr(self, name, value)
        return value


def binding_of(package: str) -> ModuleType:
    """The `_binding` module of a tree-sitter package, whose `__init__` adds nothing that we use."""
    outer = PathFinder.find_spec(package)
    spec = outer and PathFinder.find_spec(f"{package}._binding", outer.submodule_search_locations)
    if spec and spec.loader and (module := spec.loader.create_module(spec)):
        spec.loader.exec_module(module)
        return module
    return __import__(package)
