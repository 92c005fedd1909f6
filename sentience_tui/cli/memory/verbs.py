"""Declares a verb of `sentience memory`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from sentience_tui.cli.arguments import add_json, add_verb

if TYPE_CHECKING:
    from sentience_tui.cli.arguments import Verbs

Handler = Callable[[argparse.Namespace], int | None]


def verb(
    verbs: Verbs, name: str, handler: Handler, summary: str, *examples: str, json: bool = False, takes_id: bool = False
) -> argparse.ArgumentParser:
    parser = add_verb(verbs, name, summary, *(examples or ["83ec"] * takes_id))
    parser.set_defaults(handler=handler, misuse=parser.error)
    if takes_id:
        parser.add_argument("id", metavar="ID", help="the id, or its start")
    if json:
        add_json(parser)
    return parser


def whole_number(lowest: int, highest: int = 10**9) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be a whole number from {lowest} to {highest}")
        return int(text)

    return parse
