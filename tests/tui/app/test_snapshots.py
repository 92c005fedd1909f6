"""After a change to the look, run with --snapshot-update, and look at the pictures before you commit them."""

import pytest

from screenshots.scenes import NOW, SCENES, app_at, fixed_clock, play
from sentience_engine.record.catalog import find
from sentience_tui import themes
from sentience_tui.app import SentienceApp
from sentience_tui.demo import story, week
from tests.tui.app.driving import NARROW, WIDE

LARGE = (200, 50)
CASES = [
    *((scene, NARROW, "dark") for scene in SCENES),
    ("trace", (60, 24), "dark"),
    ("session", WIDE, "dark"),
    ("diff", WIDE, "light"),
    ("board", WIDE, "light"),
    ("session", LARGE, "light"),
]


@pytest.fixture(autouse=True)
def clock():
    with fixed_clock():
        yield


@pytest.mark.parametrize(("scene", "size", "theme"), CASES, ids=[f"{s}-{size[0]}-{theme}" for s, size, theme in CASES])
def test_screen(snap_compare, scene, size, theme):
    start, keys = SCENES[scene]
    if start != "demo":
        week.play(NOW)
    story.play(NOW)
    themes.remember_theme(f"sentience-{theme}")
    assert snap_compare(app_at(start), terminal_size=size, run_before=lambda pilot: play(pilot, keys))


@pytest.mark.parametrize("start", ["", "sessions", "watch"], ids=["welcome", "board", "watch"])
def test_no_sessions(snap_compare, start):
    assert snap_compare(SentienceApp(None, start=start), terminal_size=NARROW, run_before=lambda pilot: play(pilot, []))


def test_empty_panes(snap_compare, home):
    story.play(NOW)
    record = home / "empty.jsonl"
    with open(find(story.SESSION_ID).path) as demo:
        record.write_text(demo.readline())
    app = SentienceApp(find(str(record)))
    assert snap_compare(app, terminal_size=WIDE, run_before=lambda pilot: play(pilot, []))
