"""Draws the screenshots from the real app: python -m screenshots"""

import asyncio
import os
import re
from pathlib import Path

from screenshots.scenes import SCENES, app_at, fixed_clock, play
from sentience_tui import themes
from sentience_tui.demo import sandbox

SHOTS = {  # file: scene, size and theme
    "session": ("session", (140, 42), themes.DARK),
    "diff": ("diff", (130, 30), themes.DARK),
    "undo": ("undo", (100, 26), themes.DARK),
    "session-light": ("conversation", (130, 42), themes.LIGHT),
    "narrow": ("session", (80, 24), themes.DARK),
    "cost": ("cost", (116, 36), themes.DARK),
    "board": ("board", (120, 17), themes.DARK),
    "search": ("search", (120, 18), themes.DARK),
    "watch": ("watch", (120, 30), themes.DARK),
}


async def picture(app, keys, size):
    async with app.run_test(size=size) as pilot:
        await play(pilot, keys)
        svg = app.export_screenshot(title="sentience", simplify=True)
    # Rich's template loads a font from the web, and without xml:space some viewers drop leading spaces.
    svg = re.sub(r"\s*@font-face \{.*?\}", "", svg, flags=re.DOTALL)
    svg = svg.replace("font-variant-east-asian: full-width;", "font-variant-ligatures: none;")
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main():
    os.environ.pop("NO_COLOR", None)
    with fixed_clock(), sandbox.entered():
        for name, (scene, size, theme) in SHOTS.items():
            themes.remember_theme(theme.name)
            start, keys = SCENES[scene]
            svg = asyncio.run(picture(app_at(start), keys, size))
            Path(__file__).with_name(f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
