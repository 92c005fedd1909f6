"""`Ordering` by itself. test_ordering.py has what whole sessions make of it."""

from sentience_engine.model import events
from sentience_engine.model.events import BEFORE_CAPTURE, CAPTURED, RECONSTRUCTED
from sentience_engine.sessions.ordering import Ordering


def call(call_id, time, **fields):
    return events.CallStarted(call_id=call_id, time=time, **fields)


def arranged(*session):
    return [(event.call_id, event.origin) for event in Ordering().arrange(list(session))]


def test_a_late_event_goes_back_to_its_time_and_the_others_keep_their_order():
    session = [call("a", "1"), call("c", "5"), call("d", "4"), call("b", "2", is_late=True)]
    assert [call_id for call_id, _ in arranged(*session)] == ["a", "b", "c", "d"]


def test_what_was_imported_before_hooks_began_is_history_and_so_is_its_result():
    result = events.CallFinished(call_id="a", time="3", origin=RECONSTRUCTED)
    order = arranged(call("a", "1", origin=RECONSTRUCTED), call("b", "2"), result)
    assert order == [("a", BEFORE_CAPTURE), ("a", BEFORE_CAPTURE), ("b", CAPTURED)]


def test_a_filled_gap_is_left_out():
    gaps = [events.Gap(id="filled"), events.Gap(id="open"), events.GapFilled(id="filled")]
    assert Ordering().arrange(gaps) == [events.Gap(id="open")]


def test_only_events_that_are_on_time_can_follow():
    ordering = Ordering()
    assert ordering.can_follow([call("a", "2")])
    assert ordering.can_follow([call("b", "3", origin=RECONSTRUCTED)])
    assert not ordering.can_follow([call("c", "1", is_late=True)])
    assert not ordering.can_follow([call("d", "0", origin=BEFORE_CAPTURE)])
