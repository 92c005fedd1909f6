"""The pages that search, show, edit, restore and delete experiences."""

from __future__ import annotations

from contextlib import suppress

from flask import Blueprint, request
from werkzeug import Response

from sentience_engine.errors import SentienceError
from sentience_engine.masking.secrets import excerpt
from sentience_engine.memory import phrasing, recall
from sentience_engine.memory.learning import editing
from sentience_engine.memory.learning.evolution import content, tidy
from sentience_engine.memory.records import Experience
from sentience_engine.memory.store.database import Store
from sentience_engine.memory.store.table import NotFoundError
from sentience_tui.dashboard.pages import go, memory, page, posted_summary, provider
from sentience_tui.views import memory as views

experience_pages = Blueprint("experiences", __name__, url_prefix="/experiences")


@experience_pages.get("")
def index() -> str:
    query = request.args.get("q", "").strip()
    with memory() as store:
        found = _search(store, query) if query else store.experiences.all()
        return page(store, "experiences", experiences=found, query=query)


@experience_pages.get("/<experience_id>")
def show(experience_id: str) -> str:
    with memory() as store:
        found = store.experiences.find(experience_id)
        change = request.args.get("change", "")
        notices = {name: f"Draft confirmed: {views.confirmation(name, found)}" for name in views.CHANGES}
        notices["saved"] = f"Saved. This is revision {found.revision}."
        return page(
            store,
            "experience",
            experience=found,
            earlier=store.experiences.history(found)[:-1],
            advice=store.recalls.find(experience_id=found.id),
            toll=store.sightings.toll(found.error_keys),
            instruction=phrasing.instruction_line(found),
            notice=notices.get(change),
        )


@experience_pages.get("/<experience_id>/edit")
def edit(experience_id: str) -> str:
    with memory() as store:
        found = store.experiences.find(experience_id)
        return page(store, "edit", experience=found, typed=found, general=found.general, error=None)


@experience_pages.post("/<experience_id>/edit")
def save(experience_id: str) -> Response | tuple[str, int]:
    """A failure shows the form again, so that nothing typed is lost."""
    typed, general = posted_summary(), "general" in request.form
    with memory() as store:
        current = store.experiences.find(experience_id)
        try:
            is_saved = (content(tidy(typed)), general) == (content(current), current.general)
            if not is_saved and request.form.get("revision") != str(current.revision):
                raise SentienceError("it was changed after you opened it. Saving again replaces the text shown below")
            editing.edit(store, provider(), current, typed, general)
        except SentienceError as error:
            return page(store, "edit", experience=current, typed=typed, general=general, error=error), 409
    return go(".show", experience_id=current.id, change="saved")


@experience_pages.post("/<experience_id>/restore/<int:number>")
def restore(experience_id: str, number: int) -> Response:
    with memory() as store:
        editing.restore(store, provider(), store.experiences.find(experience_id), number)
    return go(".show", experience_id=experience_id, change="saved")


@experience_pages.post("/<experience_id>/not-relevant")
def dismiss(experience_id: str) -> Response:
    with memory() as store:
        store.recalls.dismiss(store.experiences.find(experience_id).id, request.form["session"])
    return go(".show", experience_id=experience_id)


@experience_pages.get("/<experience_id>/delete")
def ask_to_delete(experience_id: str) -> str:
    with memory() as store:
        return page(store, "delete", experience=store.experiences.find(experience_id))


@experience_pages.post("/<experience_id>/delete")
def delete(experience_id: str) -> Response:
    with memory() as store, store.transaction(), suppress(NotFoundError):  # the second click of two finds it gone
        store.experiences.delete(experience_id)
    return go(".index")


def _search(store: Store, query: str) -> list[Experience]:
    """Those that hold every word, then those that the query would recall."""
    ranker = provider()
    hits = recall.search(store, ranker, excerpt(query, 8000))
    exact = [hit.experience for hit in hits if views.has_words(hit.experience, query)]
    return exact + [hit.experience for hit in hits if hit.score >= ranker.min_score and hit.experience not in exact]
