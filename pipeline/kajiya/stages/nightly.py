"""The unattended run: build, compare with the last sound night, and archive."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kajiya.campaign.campaign import Campaign
from kajiya.document import Document
from kajiya.history.archive import Night, add_night, nights
from kajiya.history.morning import Morning, bad_morning, morning
from kajiya.output.folder import OutputFolder, hold
from kajiya.problems import CampaignError, KajiyaError, Problem, has_errors
from kajiya.render.press import Press
from kajiya.render.workers import Workers
from kajiya.stages.build import Order, as_json, identity, press_for, publish
from kajiya.stages.load import Reading, load, read
from kajiya.views.documents import Binder, plain_section
from kajiya.views.facts import state_facts
from kajiya.workbook.digest import digest


@dataclass(frozen=True)
class Outcome:
    night: Path
    """Tonight's folder or, if nothing has changed, the last one."""
    added: bool
    problems: Sequence[Problem]
    notices: Sequence[str]
    failures: Sequence[str]


def nightly(order: Order, workers: Workers, date: datetime.date) -> Outcome:
    reading = read(order.path)
    workers.engine()
    with hold(order.out) as folder:
        folder.claim(identity(order, reading.campaign), readable=not has_errors(reading.problems))
        folder.save()
        earlier = nights(folder.archive)
        mark = digest(reading.files)
        try:
            campaign = reading.sound()
            press = press_for(order.path, campaign.system.name, workers, folder)
            problems = publish(Binder(campaign, None), press, folder, iter).warnings
            if _unchanged(earlier, mark, sound=True):
                return Outcome(earlier[-1].folder, False, problems, folder.notices, folder.failures)
            report = morning(campaign, problems, folder.failures, _last_sound(earlier))
            files = {**_report(report, campaign, press, date), "state.json": as_json(state_facts(campaign))}
        except CampaignError as refusal:  # in the workbook, or in the GM's templates
            problems = refusal.problems
            if _unchanged(earlier, mark, sound=False):
                return Outcome(earlier[-1].folder, False, problems, folder.notices, folder.failures)
            files = _bad_report(order, reading, problems, workers, folder, date)
        files |= {file.name: file.data for file in reading.files}
        night = add_night(folder.archive, date, files, mark, sound=not has_errors(problems))
        return Outcome(night, True, problems, folder.notices, folder.failures)


def _unchanged(earlier: Sequence[Night], mark: str, *, sound: bool) -> bool:
    return bool(earlier) and (earlier[-1].digest, earlier[-1].sound) == (mark, sound)


def _last_sound(earlier: Sequence[Night]) -> tuple[str, Campaign] | None:
    """The archive holds each night's workbooks, so that night can simply be read again."""
    for night in reversed(earlier):
        try:
            if night.sound:
                return night.folder.name, load(night.folder)
        except KajiyaError:
            continue
    return None


def _bad_report(
    order: Order,
    reading: Reading,
    problems: Sequence[Problem],
    workers: Workers,
    folder: OutputFolder,
    date: datetime.date,
) -> dict[str, bytes]:
    """Printed from the built-in templates alone, since the GM's own may be what is wrong."""
    campaign = reading.campaign
    report = bad_morning(campaign.title if campaign else order.path.resolve().name, problems)
    return _report(report, campaign, press_for(None, "common", workers, folder), date)


def _report(
    report: Morning, campaign: Campaign | None, press: Press, date: datetime.date
) -> dict[str, bytes]:
    title, stamp = "Nightly report", date.isoformat()
    if campaign:
        section = Binder(campaign, None).for_gm("nightly", title, stamp, **report.page())
    else:
        section = plain_section("nightly", title, stamp, report.title, **report.page())
    [document] = press.start([Document("report.pdf", title, [section])])
    return {"report.pdf": press.pdf(document), "report.md": report.markdown(stamp).encode()}
