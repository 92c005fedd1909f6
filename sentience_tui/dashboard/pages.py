"""What the dashboard's pages share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flask import redirect, render_template, request, url_for
from werkzeug import Response

from sentience_engine.memory.providers.base import Provider
from sentience_engine.memory.providers.choice import provider_for
from sentience_engine.memory.records import Summary
from sentience_engine.memory.service import open_memory
from sentience_engine.memory.settings import load_settings
from sentience_engine.memory.store.database import Store
from sentience_tui.views import memory as views


@contextmanager
def memory() -> Iterator[Store]:
    with open_memory(load_settings()) as store:
        yield store


def provider() -> Provider:
    return provider_for(load_settings())


def page(store: Store, name: str, **values: object) -> str:
    return render_template(f"{name}.html", waiting=len(store.drafts), settings=load_settings(), views=views, **values)


def go(endpoint: str, **values: Any) -> Response:
    return redirect(url_for(endpoint, **values), 303)


def posted_summary() -> Summary:
    def texts(name: str) -> list[str]:
        return [text.replace("\r\n", "\n") for text in request.form.getlist(name)]

    return Summary(
        problem="".join(texts("problem")),
        failed_approaches=texts("failed"),
        solution="".join(texts("solution")),
        lessons=texts("lesson"),
        error_signatures="".join(texts("errors")).split("\n"),
    )
