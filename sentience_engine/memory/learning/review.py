"""Correcting, confirming and rejecting a draft. The commands, the app and the dashboard all come through here."""

from __future__ import annotations

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from sentience_engine.memory.learning.evolution import Change, combine, has_another_fix, revision, tidy
from sentience_engine.memory.projects import belongs_to
from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.recall import search, with_error
from sentience_engine.memory.records import EDITED, EXTRACTED, Draft, Experience, Summary
from sentience_engine.memory.store.database import Store

NEAREST = 3
_REASONS = {"stored": "confirmed", "evolved": "a better fix", "merged": "more was learnt"}

Ask = Callable[[Summary, Experience], bool]


class Plan(Struct):
    """What confirming a draft would store, and the experience that it would revise."""

    draft: Draft
    change: Change
    summary: Summary
    old: Experience | None = None


class Confirmation(Struct):
    change: Change
    experience: Experience


def summarised(provider: Provider, draft: Draft) -> Draft:
    """The draft with the provider's summary, unless the user or a model has already written one."""
    if draft.summarised_by != EXTRACTED:
        return draft
    return replace(draft, summary=tidy(provider.summarise(draft)), summarised_by=provider.name)


def corrected(draft: Draft, summary: Summary) -> Draft:
    summary = tidy(summary)
    return draft if summary == tidy(draft.summary) else replace(draft, summary=summary, summarised_by=EDITED)


def keep(store: Store, draft: Draft) -> None:
    """Saves a new summary, unless the draft has been reviewed in the meantime."""
    with store.transaction():
        store.drafts.find(draft.id)
        store.drafts.save(draft)


def plan(store: Store, provider: Provider, draft: Draft, ask: Ask | None = None) -> Plan:
    """`ask` is consulted when the provider cannot tell whether an experience is about the same problem."""
    old = _same_problem(store, provider, draft, ask)
    if old is None:
        return plan_as_new(draft)
    is_better = has_another_fix(draft.summary, old) and provider.is_better(draft.summary, old, draft)
    return plan_as_revision(draft, old, is_better)


def plan_as_new(draft: Draft) -> Plan:
    return Plan(draft, "stored", tidy(draft.summary))


def plan_as_revision(draft: Draft, old: Experience, is_better: bool = True) -> Plan:
    return Plan(draft, *combine(old, tidy(draft.summary), is_better), old)


def confirm(store: Store, provider: Provider, planned: Plan) -> Confirmation:
    """Carries a plan out. Any failure leaves the draft as it was."""
    draft, old = planned.draft, planned.old
    if old and planned.change == "duplicate":
        experience, vector = old, None
    else:
        experience = revision(
            planned.summary,
            old,
            _REASONS[planned.change],
            summarised_by=draft.summarised_by,
            project=draft.project,
            session_id=draft.session_id,
        )
        vector = provider.embed(experience.text)

    with store.transaction():
        store.drafts.delete(draft.id)
        if experience is not old:
            store.experiences.save(experience, provider.vector_model, vector)
        experience = _with_error_of(draft, experience)
        store.experiences.rewrite(experience)
        store.sightings.mark(draft.error_key, "confirmed")
        store.drafts.note_confirmation(draft.id, experience.id, planned.change)
    return Confirmation(planned.change, experience)


def reject(store: Store, draft_id: str) -> None:
    """Deletes a draft. Its error makes no other."""
    with store.transaction():
        draft = store.drafts.find(draft_id)
        store.drafts.delete(draft.id)
        store.sightings.mark(draft.error_key, "rejected")


def revisable(store: Store, draft: Draft) -> list[Experience]:
    """The experiences that were recalled during the draft's trouble, or are about its error."""
    return [each for each in store.experiences.all() if each.id in draft.recalled or draft.error_key in each.error_keys]


def _with_error_of(draft: Draft, experience: Experience) -> Experience:
    """The draft's sightings count for the experience from now on, and it holds in the draft's project."""
    projects = dict.fromkeys([*experience.other_projects, draft.project])
    return replace(
        experience,
        error_keys=list(dict.fromkeys([*experience.error_keys, draft.error_key])),
        other_projects=[each for each in projects if each and each != experience.project],
    )


def _same_problem(store: Store, provider: Provider, draft: Draft, ask: Ask | None) -> Experience | None:
    """Another project's experience is joined only on the user's word, as the agent would then be told of it here."""
    summary = draft.summary
    everything = store.experiences.all()
    known = [each for each in everything if each.text == summary.text]
    known += [each for each in with_error(everything, summary.error_signatures) if draft.error_key in each.error_keys]
    if known:
        return known[0]
    ranked = search(store, provider, "\n".join([summary.problem, *summary.error_signatures]), everything)
    recalled = [hit for hit in ranked if hit.experience.id in draft.recalled]
    nearest = [hit for hit in ranked[:NEAREST] if hit.score >= provider.min_score and hit not in recalled]
    unsure = []
    for hit in recalled + nearest:
        verdict = provider.is_same_problem(summary, hit)
        if verdict and belongs_to(hit.experience, draft.project):
            return hit.experience
        if verdict is not False:
            unsure.append(hit.experience)
    return next((each for each in unsure[:NEAREST] if ask and ask(summary, each)), None)
