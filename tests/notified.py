"""A notify command that keeps what it is given."""

import json
import shlex
import time


class Notified:
    def __init__(self, home):
        self.path = home / "notified.jsonl"
        self.command = f"cat >> {shlex.quote(str(self.path))}"

    @property
    def alerts(self):
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        return [json.loads(line) for line in lines]

    @property
    def said(self):
        return [(alert["kind"], alert["text"]) for alert in self.alerts]

    def wait_for(self, number):
        deadline = time.monotonic() + 60
        while len(self.alerts) < number:
            assert time.monotonic() < deadline, self.alerts
            time.sleep(0.02)
        return self.said
