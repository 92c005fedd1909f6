"""Cuts the time that a hook or a command spends on imports.

Our own compiled modules, and json's, are loaded straight from where Python keeps them. A process imports about 100,
and Python's general search for each is an eighth of a hook's time. Anything unusual, such as missing or outdated
bytecode, is left to that search.
"""

from __future__ import annotations

import marshal
import os
import sys
from _frozen_importlib import ModuleSpec
from _frozen_importlib_external import MAGIC_NUMBER, SourceFileLoader
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from types import ModuleType
    from typing import Any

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
        if not folders or not name.startswith(("sentience_", "json.")):
            return None
        stem = name.rpartition(".")[2]
        return _spec_of(name, folders[0], stem) or _spec_of(name, f"{folders[0]}/{stem}", "__init__")


class _Postponed:
    """Stands in for a module, which is imported once one of its functions is called."""

    __spec__ = __path__ = None

    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, function: str) -> Any:
        from importlib import import_module

        return lambda *values, **named: getattr(import_module(self.__name__), function)(*values, **named)


class _PostponedPattern:
    """Stands in for a regular expression, which is compiled once one of its methods is called."""

    def __init__(self, pattern: Any, flags: int = 0) -> None:
        self._pattern = pattern
        self._flags = flags

    def __getattr__(self, method: str) -> Any:
        import re

        return lambda *values: getattr(re.compile(self._pattern, self._flags), method)(*values)


class _WhiteSpace:
    """Stands in for the one pattern that json's C code does not replace."""

    PATTERN = r"[ \t\n\r]*"

    def match(self, text: str, position: int) -> SimpleNamespace:
        while text.startswith((" ", "\t", "\n", "\r"), position):
            position += 1
        return SimpleNamespace(end=lambda: position)


class _UntilUsed:
    """Stands in for a module, which takes its place once a name is used that this lacks."""

    def __init__(self, module: str) -> None:
        self.__spec__ = ModuleSpec(module, None)

    def __getattr__(self, name: str) -> Any:
        module = self.__spec__.name
        if isinstance(sys.modules.get(module), _UntilUsed):
            del sys.modules[module]
        value = getattr(__import__(module), name)
        setattr(self, name, value)
        return value


class _PydanticForPrices(_UntilUsed):
    """Has the names with which genai-prices describes the JSON that its downloader would read."""

    Tag = Discriminator = Field = ConfigDict = TypeAdapter = staticmethod(lambda *_, **__: None)


class _ReForJson(_UntilUsed):
    MULTILINE, DOTALL, VERBOSE = 8, 16, 64

    def compile(self, pattern: Any, flags: int = 0) -> object:
        return _WhiteSpace() if pattern == _WhiteSpace.PATTERN else _PostponedPattern(pattern, flags)


def import_json() -> None:
    """Imports it without `re`, which stays postponed: three hooks in four use no regular expression.

    All but one of json's patterns serve only a Python that lacks its C code.
    """
    modules: dict[str, Any] = sys.modules
    usual = modules.get("re", _UntilUsed("re"))
    modules["re"] = _ReForJson("re")
    try:
        __import__("json")
    finally:
        modules["re"] = usual


def import_argparse() -> None:
    """Imports it without gettext, as we have no translations to search for."""
    english = SimpleNamespace(gettext=lambda text: text, ngettext=lambda one, many, count: one if count == 1 else many)
    _import_with("argparse", {"gettext": english})


def import_msgspec() -> None:
    """Imports it without what it brings along and we seldom or never use, which takes longer than it does."""
    stand_ins = {
        "typing_extensions": None,  # for nothing that Python 3.11 lacks
        "platform": SimpleNamespace(system=lambda: os.uname().sysname),  # all that uuid asks of it
        "msgspec.inspect": _Postponed("msgspec.inspect"),
        "msgspec._json_schema": _Postponed("msgspec._json_schema"),
    }
    msgspec = _import_with("msgspec", stand_ins)
    if isinstance(getattr(msgspec, "inspect", None), _Postponed):
        del msgspec.inspect  # its schemas need the real one


def import_genai_prices() -> None:
    """In a process of our own, imports it without its downloader, which brings asyncio, HTTP and pydantic."""
    if _Finder not in sys.meta_path:
        return
    import threading

    stand_ins: dict[str, Any] = {"genai_prices.update_prices": _Postponed("genai_prices.update_prices")}
    others = [each for each in threading.enumerate() if each is not threading.current_thread()]
    if all(each.daemon for each in others):  # another thread at work might import pydantic meanwhile
        stand_ins["pydantic"] = _PydanticForPrices("pydantic")
    _import_with("genai_prices", stand_ins)


def install() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)


def _import_with(module: str, stand_ins: Mapping[str, Any]) -> ModuleType:
    """Only this import gets the stand-ins, and only for modules that are not loaded."""
    absent = stand_ins.keys() - sys.modules.keys()
    sys.modules.update({name: stand_ins[name] for name in absent})
    try:
        return __import__(module)
    finally:
        for name in absent:
            if sys.modules.get(name) is stand_ins[name]:
                del sys.modules[name]


def _spec_of(name: str, folder: str, stem: str) -> ModuleSpec | None:
    loader = _Loader(name, f"{folder}/{stem}.py")
    cached = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
    try:
        source = os.stat(loader.path)
        loader.compiled = _content_of(cached)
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


def _content_of(path: str) -> bytes:
    """In half the system calls of `open`."""
    file = os.open(path, os.O_RDONLY)
    try:
        return os.pread(file, os.lseek(file, 0, os.SEEK_END), 0)
    finally:
        os.close(file)


def _header_for(source: os.stat_result) -> bytes:
    """As PEP 552 lays it out: no flags, then the source's time and size."""
    time, size = int(source.st_mtime) & 0xFFFFFFFF, source.st_size & 0xFFFFFFFF
    return MAGIC_NUMBER + bytes(4) + time.to_bytes(4, "little") + size.to_bytes(4, "little")
