"""Views name styles by meaning. Commands draw them in the terminal's own colours; the app, in its theme's."""

ANSI_STYLES = {
    "high": "bold red",
    "medium": "yellow",
    "low": "blue",
    "good": "green",
    "bad": "red",
    "heading": "bold",
    "accent": "cyan",
    "muted": "dim",
    "number": "bold",
    "key": "bold",
    "match": "bold reverse",
    "chart": "cyan",
    "context": "magenta",
    "faint": "dim",
}

SEVERITY_GLYPHS = {"high": "▲", "medium": "●", "low": "○"}
