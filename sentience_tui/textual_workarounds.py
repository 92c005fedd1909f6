"""Where the app overrides Textual's own behaviour. Check at each upgrade of Textual whether it is still needed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual import events
from textual.app import App

PATIENCE_SECONDS = 1


class KeysInOrder(App[None]):
    """An app that finishes with one key before it takes the next.

    Textual takes the next key while the last is still on its way to a widget, so a query typed quickly after / would
    run as commands.
    """

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded:
            await super().on_event(event)
            return
        focus_before = self.screen, self.focused
        bound = self.screen.active_bindings.get(event.key)
        # An action may pass its key on, as copying does with ctrl+c when no text is selected.
        if not (bound and await self.run_action(bound.binding.action, bound.node)):
            await super().on_event(event)
        await _called_back(partial((self.focused or self.screen).call_later, self.screen.call_later))
        if focus_before != (self.screen, self.focused):  # a pane has no lines until it is laid out
            await _called_back(self.screen.call_after_refresh)


async def _called_back(schedule: Callable[[Callable[[], None]], bool]) -> None:
    """Waits until `schedule` runs the callback that it is given."""
    called = asyncio.Event()
    if schedule(called.set):
        with suppress(TimeoutError):
            await asyncio.wait_for(called.wait(), PATIENCE_SECONDS)
