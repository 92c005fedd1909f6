"""Times masking on ordinary text, and on repetitive text at two sizes: python -m tests.benchmarks.masking"""

import timeit
from functools import partial

from sentience_engine.masking.secrets import excerpt, mask

REPEATED = ("token=a(", "token=$", "password is ", "pass:", "://a:", "eyJ", "sk-", 'mysql "', "-----BEGIN PRIVATE KEY")


def seconds(work, *arguments, number=1):
    return min(timeit.repeat(partial(work, *arguments), number=number, repeat=3)) / number


if __name__ == "__main__":
    print(f"ordinary command   {seconds(excerpt, 'git status && pytest -q', 500, number=1000) * 1e6:6.1f} µs")
    print(f"excerpt of 20 MB   {seconds(excerpt, 'token=abc1 ' * 1_900_000, 500) * 1e3:6.1f} ms")
    for unit in REPEATED:
        small, large = (seconds(mask, unit * (size // len(unit))) * 1e3 for size in (10_000, 40_000))
        print(f"{unit:24} 10 kB {small:6.1f} ms   40 kB {large:6.1f} ms")
