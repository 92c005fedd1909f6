"""What becomes of an experience when the same problem is met again."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from msgspec.structs import replace

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory.extraction import adds_nothing, substance
from sentience_engine.memory.records import Experience, Summary, new_id, now

Change = Literal["stored", "evolved", "merged", "duplicate"]
SUPERSEDED = " (superseded by a better fix)"
ANOTHER_FIX = "Another fix: "
FIELD_CHARACTERS = 100_000


def tidy(summary: Summary) -> Summary:
    """A summary fit to store, whether a model, a file or an editor gave it."""

    def clean(texts: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(excerpt(text.strip(), FIELD_CHARACTERS) for text in texts if text.strip()))

    if not summary.problem.strip():
        raise SentienceError("the summary does not say what the problem was")
    return Summary(
        problem=clean([summary.problem])[0],
        failed_approaches=clean(summary.failed_approaches),
        solution=next(iter(clean([summary.solution or ""])), None),
        lessons=clean(summary.lessons),
        error_signatures=clean(summary.error_signatures),
    )


def revision(
    summary: Summary,
    previous: Experience | None,
    reason: str,
    *,
    summarised_by: str,
    project: str | None = None,
    session_id: str | None = None,
    file: str | None = None,
) -> Experience:
    """The first revision of an experience, or the one after `previous`, which stays valid where that was."""
    time = now()
    experience = Experience(
        **content(summary),
        id=new_id(),
        created_at=time,
        updated_at=time,
        reason=reason,
        project=project,
        session_id=session_id,
        file=file,
        summarised_by=summarised_by,
    )
    if not previous:
        return experience
    known_in = dict.fromkeys([*previous.other_projects, previous.project])
    return replace(
        experience,
        id=previous.id,
        revision=previous.revision + 1,
        created_at=previous.created_at,
        other_projects=[each for each in known_in if each and each != project],
        general=previous.general,
        error_keys=previous.error_keys,
    )


def content(summary: Summary) -> dict[str, Any]:
    """The fields that a summary has, and an experience shares."""
    return {name: getattr(summary, name) for name in Summary.__struct_fields__}


def has_another_fix(new: Summary, old: Summary) -> bool:
    return bool(new.solution) and not adds_nothing(new.solution or "", old.solution or "")


def combine(old: Summary, new: Summary, is_better: bool) -> tuple[Change, Summary]:
    combined = Summary(
        problem=old.problem,
        failed_approaches=_extended(old.failed_approaches, new.failed_approaches),
        solution=old.solution,
        lessons=_extended(old.lessons, new.lessons),
        error_signatures=list(dict.fromkeys(old.error_signatures + new.error_signatures)),
    )
    if is_better and has_another_fix(new, old):
        failed = combined.failed_approaches
        if old.solution:
            # The new episode often tried the old fix first. It is listed once, with the reason.
            failed = [each for each in failed if not adds_nothing(each, old.solution)]
            failed.append(substance(old.solution) + SUPERSEDED)
        return "evolved", replace(combined, failed_approaches=failed, solution=new.solution)
    superseded = [each for each in old.failed_approaches if each.endswith(SUPERSEDED)]
    if has_another_fix(new, old) and not any(adds_nothing(new.solution or "", each) for each in superseded):
        combined.lessons = _extended(combined.lessons, [f"{ANOTHER_FIX}{new.solution}"])
    return "duplicate" if content(combined) == content(old) else "merged", combined


def _extended(known: list[str], additions: list[str]) -> list[str]:
    return known + [new for new in additions if not any(adds_nothing(new, each) for each in known)]
