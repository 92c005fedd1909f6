"""Loads our own compiled modules straight from where Python keeps them.

A hook or a command imports about 100 of them, and Python's general search for each is an eighth of a hook's time.
Anything unusual, such as missing or outdated bytecode, is left to that search.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

_HEADER_BYTES = 16


class _Loader(SourceFileLoader):
    compiled = b""  # the file's bytes, until they are run

    def exec_module(self, module: ModuleType) -> None:
        code = marshal.loads(self.compiled[_HEADER_BYTES:])
        self.compiled = b""
        exec(code, vars(module))


class _Finder:
    @staticmethod
    def find_spec(name: str, folders: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not folders or not name.startswith("sentience_"):
            return None
        stem = name.rpartition(".")[2]
        return _spec_of(name, folders[0], stem) or _spec_of(name, f"{folders[0]}/{stem}", "__init__")


def install() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def _spec_of(name: str, folder: str, stem: str) -> ModuleSpec | None:
    loader = _Loader(name, f"{folder}/{stem}.py")
    cached = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
    try:
        source = os.stat(loader.path)
        with open(cached, "rb", buffering=0) as file:
            loader.compiled = file.read()
    except OSError:
        return None
    if not loader.compiled.startswith(_header_for(source)):
        return None
    spec = ModuleSpec(name, loader, origin=loader.path)
    spec.has_location = True
    spec.cached = cached
    if stem == "__init__":
        spec.submodule_search_locations = [folder]
    return spec


def _header_for(source: os.stat_result) -> bytes:
    """As PEP 552 lays it out: no flags, then the source's time and size."""
    fields = (0, int(source.st_mtime) & 0xFFFFFFFF, source.st_size & 0xFFFFFFFF)
    return MAGIC_NUMBER + b"".join([field.to_bytes(4, "little") for field in fields])
