"""Zstandard, which the standard library has from Python 3.14 on."""

import sys

from sentience_engine.system.fast_imports import LaterModule

TYPE_CHECKING = False
if sys.version_info >= (3, 14):
    from compression import zstd
elif TYPE_CHECKING:
    from backports import zstd
else:
    zstd = LaterModule("backports.zstd")  # a search opens no conversation's file

__all__ = ["zstd"]
