"""Keeps keys in order. Textual takes the next key while the last is still on its way to a widget."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import App

PATIENCE_SECONDS = 1


class KeysInOrder(App[None]):
    """Finishes with a key before the next. Otherwise a query typed hard on the heels of / runs as commands."""

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        was, bound = (self.screen, self.focused), self.screen.active_bindings.get(event.key)
        # An action may pass its key on, as copying does with ctrl+c when no text is selected.
        if not (bound and await self.run_action(bound.binding.action, bound.node)):
            await super().on_event(event)
        await _called_back(partial((self.focused or self.screen).call_later, self.screen.call_later))
        if was != (self.screen, self.focused):  # a pane has no lines to move through until it is laid out
            await _called_back(self.screen.call_after_refresh)


async def _called_back(schedule: Callable[[Callable[[], None]], bool]) -> None:
    called = asyncio.Event()
    if schedule(called.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(called.wait(), PATIENCE_SECONDS)
