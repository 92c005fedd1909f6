"""A week of small sessions, so that the demo's board, search and usage have something to show."""

from pathlib import Path

from sentience_tui.demo.player import Player, session_id_of

SESSIONS = [  # project, prompt, minutes ago, files changed, how it stands, the closing reply
    ("api", "Move the rate limiter to Redis", 5, 3, "waiting", ""),
    ("docs", "Rewrite the install guide for the new CLI", 4, 2, "working", ""),
    ("api", "Add pagination to /orders", 200, 4, "ended", "`/orders` now takes a cursor, and gives 50 orders a page."),
    ("shop", "Add coupons to checkout", 1500, 5, "ended", "Coupons apply before tax, and only one to an order."),
    ("infra", "Find out why the build runners are slow", 2900, 1, "risky", "Their disks were full, so I cleared them."),
    ("mobile", "Why does the basket flicker on Android?", 4400, 2, "ended", "The list had no stable keys. It has now."),
    ("shop", "Speed up the invoice export", 8600, 3, "ended", "It made one query a line. It now makes two in all."),
]
MODULES = ("settings", "orders", "limits", "views", "money")


def play(now: float) -> None:
    for name, prompt, minutes, files, state, reply in SESSIONS:
        player = Player(session_id_of(prompt), Path.home() / name, now - minutes * 60)
        player.prompt(prompt)
        for module in MODULES[:files]:
            path = str(player.project / name / f"{module}.py")
            player.call("Read", {"file_path": path}, "(the file's lines)\n" * 400)
            player.call("Edit", {"file_path": path, "old_string": "before\n", "new_string": "after\n"}, "Updated.")
        player.bash("uv run pytest -q", "48 passed in 3.10s", took=3.2)
        if state == "waiting":
            player.ask_permission("docker compose up -d redis")
        if state == "risky":
            player.bash("rm -rf /var/lib/runner/work")
        if reply:
            player.stop(reply)
            player.end()
