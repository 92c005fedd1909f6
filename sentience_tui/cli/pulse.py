"""Print what needs attention in a session, where its tokens and money went, and which rules fired."""

import os
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from sentience_engine.analysis.report import SEVERITIES, Overview, Report
from sentience_engine.errors import SentienceError
from sentience_engine.history import sessions
from sentience_engine.record import catalog
from sentience_engine.system.kept_out import is_kept_out
from sentience_tui.cli.output import note, show, show_json
from sentience_tui.cli.reports import add_report_arguments, analysed, offer_to_save
from sentience_tui.views.analyzers import caveat, has_tokens
from sentience_tui.views.pane import BLANK, Pane
from sentience_tui.views.pulse import Sections, joined, pulse_sections
from sentience_tui.views.text import count, one_line

EXAMPLES = """\
  sentience pulse
  sentience pulse 3f2a --save
  sentience pulse --json | jq .cost_usd
  sentience pulse --fail-on high"""
SESSIONS_TRIED = 25


def configure(parser: ArgumentParser) -> None:
    add_report_arguments(parser)
    parser.add_argument(
        "--fail-on",
        choices=SEVERITIES,
        help="exit 3 on a finding this severe or worse, and on whatever could not be checked",
    )


def run(args: Namespace) -> int:
    if args.fail_on and not args.target and is_kept_out(os.getcwd()):
        raise SentienceError("your settings keep this project out, so it has no session to check")
    report, whole = analysed(args)
    args.no_prompt |= bool(args.fail_on)
    if args.json:
        from sentience_engine.analysis.report_json import pulse_json

        with suppress(BrokenPipeError):  # a reader that leaves early must not open the gate
            show_json(pulse_json(report, whole))
    else:
        if report.files:
            from sentience_engine.sessions.changes import add_line_counts

            add_line_counts(report)
        stand_in = None if args.target or args.fail_on or has_tokens(report) else _newest_with_tokens()
        sections = _instead_of(report, stand_in) if stand_in else pulse_sections(report, time.time())
        with suppress(BrokenPipeError):
            show(joined(sections))
        with suppress(BrokenPipeError):
            offer_to_save(args, "pulse", stand_in or report, sections)
    reasons = _reasons_to_fail(report, args.fail_on) if args.fail_on else []
    for reason in reasons:
        note(f"sentience pulse: gate failed: {one_line(reason)}")
    return 3 if reasons else 0


def _newest_with_tokens() -> Report | None:
    return next(filter(has_tokens, sessions.reports(catalog.all_sessions()[:SESSIONS_TRIED], [])), None)


def _instead_of(latest: Report, stand_in: Report) -> Sections:
    session = latest.overview.session_id[:12]
    notice = f"The latest session, {session}, has no token data, so this is the newest one that has some."
    if latest.findings:
        notice += f" The latest has {count(len(latest.findings), 'finding')}: sentience pulse {session}"
    sections = pulse_sections(stand_in, time.time())
    return sections | {"": Pane([caveat(notice), BLANK, *sections[""].lines])}


def _reasons_to_fail(report: Report, least: str) -> list[str]:
    overview, failing = report.overview, SEVERITIES[: SEVERITIES.index(least) + 1]
    unknowns = {
        f"the record has {count(overview.gaps, 'gap')}": overview.gaps,
        f"the record has {count(overview.damaged_lines, 'damaged line')}": overview.damaged_lines,
        f"{count(report.unchecked, 'command')} not understood": report.unchecked,
        "the record was altered; see sentience verify": _is_altered(overview),
        "the record holds no events": not overview.events,
        f"your profile's rules were not applied: {report.profile_error}": report.profile_error,
    }
    findings = [f"{each.severity} finding: {each.title}" for each in report.findings if each.severity in failing]
    return findings + [reason for reason, applies in unknowns.items() if applies]


def _is_altered(overview: Overview) -> bool:
    from sentience_engine.record.verify import verify  # only the gate reads the whole record again

    verdicts = verify(overview.path) if os.path.isfile(overview.path) else []
    return any(verdict.fault for verdict in verdicts if verdict.session_id == overview.session_id)
