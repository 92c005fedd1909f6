"""Times masking on ordinary text, and on repetitive text at two sizes: python -m tests.benchmarks.masking [FOLDER]

With a folder of Claude Code transcripts, it also masks every tool output in them.
"""

import json
import sys
import time
import timeit
from functools import partial
from pathlib import Path

from sentience_engine.masking.secrets import excerpt, mask

REPEATED = ("token=a(", "token=$", "password is ", "pass:", "://a:", "eyJ", "sk-", 'mysql "', "-----BEGIN PRIVATE KEY")


def seconds(work, *arguments, number=1):
    return min(timeit.repeat(partial(work, *arguments), number=number, repeat=3, timer=time.process_time)) / number


def outputs(folder):
    for transcript in Path(folder).rglob("*.jsonl"):
        for line in transcript.read_bytes().splitlines():
            if b'"tool_result"' not in line:
                continue
            for block in json.loads(line).get("message", {}).get("content", ()):
                if isinstance(block, dict) and isinstance(block.get("content"), str):
                    yield block["content"]


def mask_each(texts):
    for text in texts:
        mask(text)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        texts = list(outputs(folder))
        megabytes = sum(map(len, texts)) / 1e6
        print(f"{megabytes:.0f} MB of outputs  {megabytes / seconds(mask_each, texts):6.1f} MB/s")
    print(f"ordinary command   {seconds(excerpt, 'git status && pytest -q', 500, number=1000) * 1e6:6.1f} µs")
    print(f"excerpt of 20 MB   {seconds(excerpt, 'token=abc1 ' * 1_900_000, 500) * 1e3:6.1f} ms")
    for unit in REPEATED:
        small, large = (seconds(mask, unit * (size // len(unit))) * 1e3 for size in (10_000, 40_000))
        print(f"{unit:24} 10 kB {small:6.1f} ms   40 kB {large:6.1f} ms")
