"""Programs colour their output with escape codes, which are noise to whatever reads it."""

from sentience_engine.masking.scanning import Secret, compiled

_COLOUR = r"\x1b\[[0-9;:?]*[A-Za-z]"


def without_colours(output: str) -> str:
    return compiled(_COLOUR).sub("", output) if "\x1b" in output else output


def among_colours(output: str, secrets: list[Secret]) -> list[Secret]:
    """Moves secrets that were found without the colour codes to their places in the output."""
    if not secrets or "\x1b" not in output:
        return secrets
    from bisect import bisect_right

    places, shifts = [], [0]
    for colour in compiled(_COLOUR).finditer(output):
        places.append(colour.start() - shifts[-1])
        shifts.append(shifts[-1] + len(colour[0]))
    return [
        (start + shifts[bisect_right(places, start)], end + shifts[bisect_right(places, end - 1)], kind)
        for start, end, kind in secrets
    ]
