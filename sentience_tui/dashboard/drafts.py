"""The pages that review drafts. Only text that a page has shown is stored, and nothing is replaced unasked."""

from __future__ import annotations

from contextlib import suppress

from flask import Blueprint, request
from werkzeug import Response

from sentience_engine.memory.learning import review
from sentience_engine.memory.learning.review import Plan
from sentience_engine.memory.patterns import waiting_drafts
from sentience_engine.memory.records import Draft
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.store.table import NotFoundError, to_json
from sentience_engine.system.hashing import digest
from sentience_tui.dashboard.pages import go, memory, page, posted_summary, provider

draft_pages = Blueprint("drafts", __name__, url_prefix="/drafts")


@draft_pages.get("")
def index() -> str:
    with memory() as store:
        return page(store, "drafts", drafts=waiting_drafts(store))


@draft_pages.get("/<draft_id>")
def show(draft_id: str) -> str:
    with memory() as store:
        draft = store.drafts.find(draft_id)
        toll = store.sightings.toll([draft.error_key])
        is_saved = "saved" in request.args
        return page(store, "draft", draft=draft, toll=toll, revisable=review.revisable(store, draft), is_saved=is_saved)


@draft_pages.post("/<draft_id>")
def save(draft_id: str) -> Response:
    with memory() as store:
        _as_posted(store, draft_id)
    if "revise" in request.form:
        return go(".compare", draft_id=draft_id, experience_id=request.form["revise"])
    return go(".show", draft_id=draft_id, saved=1)


@draft_pages.post("/<draft_id>/summarise")
def summarise(draft_id: str) -> Response:
    with memory() as store:
        review.keep(store, review.summarised(provider(), _as_posted(store, draft_id)))
    return go(".show", draft_id=draft_id)


@draft_pages.post("/<draft_id>/confirm")
def confirm(draft_id: str) -> Response:
    with memory() as store:
        draft = _as_posted(store, draft_id)
        plan = review.plan_as_new(draft) if "new" in request.form else review.plan(store, provider(), draft)
        if plan.old and plan.change != "duplicate":
            return go(".compare", draft_id=draft.id, experience_id=plan.old.id)
        return _carry_out(store, plan)


@draft_pages.get("/<draft_id>/revise/<experience_id>")
def compare(draft_id: str, experience_id: str) -> str:
    with memory() as store:
        plans = _revisions(store, draft_id, experience_id)
        return page(store, "revise", plans=plans, is_stale="stale" in request.args)


@draft_pages.post("/<draft_id>/revise/<experience_id>")
def revise(draft_id: str, experience_id: str) -> Response:
    with memory() as store:
        plan = _revisions(store, draft_id, experience_id).get(request.form.get("plan", ""))
        if plan is None:
            return go(".compare", draft_id=draft_id, experience_id=experience_id, stale=1)
        return _carry_out(store, plan)


@draft_pages.get("/<draft_id>/reject")
def ask_to_reject(draft_id: str) -> str:
    with memory() as store:
        return page(store, "reject", draft=store.drafts.find(draft_id))


@draft_pages.post("/<draft_id>/reject")
def reject(draft_id: str) -> Response:
    with memory() as store, suppress(NotFoundError):  # the second click of two finds it gone
        review.reject(store, draft_id)
    return go(".index")


@draft_pages.errorhandler(NotFoundError)
def gone(error: NotFoundError) -> Response | tuple[str, int]:
    """A draft that is already confirmed, as at the second click of two, leads to its experience."""
    with memory() as store:
        confirmation = store.drafts.confirmation((request.view_args or {}).get("draft_id", ""))
        if not confirmation:
            return page(store, "gone", error=error), 404
    experience_id, change = confirmation
    return go("experiences.show", experience_id=experience_id, change=change)


def _as_posted(store: Store, draft_id: str) -> Draft:
    """The draft with the form's text. That is saved first, so that a later failure loses no correction."""
    draft = store.drafts.find(draft_id)
    if "problem" in request.form:
        draft = review.corrected(draft, posted_summary())
        review.keep(store, draft)
    return draft


def _revisions(store: Store, draft_id: str, experience_id: str) -> dict[str, Plan]:
    """The ways to revise the experience, each named by its text: one that has changed since it was shown is lost."""
    draft, old = store.drafts.find(draft_id), store.experiences.find(experience_id)
    plans = (review.plan_as_revision(draft, old, is_better) for is_better in (True, False))
    return {digest(to_json([old, plan.summary])): plan for plan in plans}


def _carry_out(store: Store, plan: Plan) -> Response:
    done = review.confirm(store, provider(), plan)
    return go("experiences.show", experience_id=done.experience.id, change=done.change)
