"""The tools that come with Go and with Rust."""

from __future__ import annotations

from sentience_engine.quality.checks.interface import Tool

GO_SOURCE = "Install Go."


def go(verb: str) -> Tool:
    return Tool("go", "host", f"go {verb}", subcommand=(verb,), source=GO_SOURCE, version_arguments=("version",))


def cargo(verb: str, component: str) -> Tool:
    """A part of Cargo that rustup installs apart."""
    return Tool(
        "cargo",
        "host",
        component,
        subcommand=(verb,),
        absent=f"no such command: `{verb}`|'cargo-{verb}' is not installed",
        source=f"Run `rustup component add {component}`.",
    )
