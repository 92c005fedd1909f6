"""The pages about the memory as a whole: Overview and Patterns."""

from __future__ import annotations

from datetime import date

from flask import Blueprint
from werkzeug import Response

from sentience_engine.errors import SentienceError
from sentience_engine.memory import diagnostics, patterns
from sentience_engine.memory.providers.language_model import LanguageModel
from sentience_engine.memory.records import now
from sentience_hooks.install.memory_wiring import wired_files
from sentience_tui.dashboard.pages import go, memory, page, provider
from sentience_tui.folder import project_folder

overview_pages = Blueprint("overview", __name__)
pattern_pages = Blueprint("patterns", __name__, url_prefix="/patterns")


@overview_pages.get("/", endpoint="index")
def show_overview() -> str:
    with memory() as store:
        has_hooks = bool(wired_files(project_folder()))
        return page(
            store, "overview", overview=patterns.overview(store), troubles=diagnostics.troubles(), has_hooks=has_hooks
        )


@pattern_pages.get("", endpoint="index")
def show_patterns() -> str:
    with memory() as store:
        written, analysis = store.experiences.analysis() or ("", "")
        return page(
            store,
            "patterns",
            patterns=patterns.patterns(store, date.today()),
            analysis=analysis,
            written=written,
            newer=sum(each.updated_at > written for each in store.experiences.all()),
        )


@pattern_pages.post("/analyse")
def analyse() -> Response:
    model = provider()
    with memory() as store:
        if not (isinstance(model, LanguageModel) and len(store.experiences)):
            raise SentienceError("a written analysis needs experiences, and Ollama or Bedrock as the provider")
        store.experiences.set_analysis(now(), model.analyse(store.experiences.all()))
    return go(".index")
