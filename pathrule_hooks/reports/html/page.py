"""Gathering a workspace's figures, and rendering them as one HTML file."""

import base64
import hashlib
import os
import time
from dataclasses import asdict, dataclass
from importlib.resources import files
from statistics import median

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pathrule_hooks import __version__
from pathrule_hooks.index.reader import Index
from pathrule_hooks.ledger.usage import KEPT_DAYS
from pathrule_hooks.plurals import plural
from pathrule_hooks.reports.advice import caveats
from pathrule_hooks.reports.html.names import item_name, series_of
from pathrule_hooks.reports.html.repo_map import RepoMap, map_repo
from pathrule_hooks.reports.html.timelines import Timeline, recent_timelines
from pathrule_hooks.reports.stats import Tally, gather_stats
from pathrule_hooks.visible import visible

_SCRIPTS = ("vendor/d3.min.js", "common.js", "map.js", "sessions.js", "items.js")


@dataclass(frozen=True)
class ItemUse:
    name: str
    kind: str
    series: str
    size: int
    # Times that its text was sent or read, whole or in part.
    sent: int
    titled: int
    loaded_by_client: int
    repeated: int
    denied: int
    tokens: int


@dataclass(frozen=True)
class Report:
    name: str
    repo_map: RepoMap
    timelines: list[Timeline]
    # The costliest first.
    items: list[ItemUse]
    sessions: int
    notes: list[str]


def gather_report(index: Index, root: str) -> Report:
    """Return what the page shows. It is for a team, so personal items are left out."""
    stats = gather_stats(index, root, KEPT_DAYS)
    tallies = [tally for tally in stats.tallies if not tally.item.is_personal]
    items = {tally.item.key: tally.item for tally in tallies}
    return Report(
        name=os.path.basename(root),
        repo_map=map_repo(index, root, list(items.values())),
        timelines=recent_timelines(root, items),
        items=sorted(map(_item_use, tallies), key=lambda use: (-use.tokens, -use.size)),
        sessions=stats.sessions,
        notes=caveats(stats),
    )


def render(report: Report) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_readable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = "{:,}".format
    environment.filters["plural"] = plural
    script = ";\n".join([f"/*\n{_asset('vendor/d3.LICENSE')}*/", *map(_asset, _SCRIPTS)])
    # A session's summary has paths of this machine, so only its steps are passed on.
    data = {
        "name": report.name,
        **asdict(report.repo_map),
        "sessions": [[asdict(step) for step in each.steps] for each in report.timelines],
        "items": [asdict(use) for use in report.items],
    }
    added = [timeline.summary.tokens for timeline in report.timelines]
    page = environment.get_template("page.html").render(
        report=report,
        median_added=round(median(added or [0])),
        days=KEPT_DAYS,
        date=time.strftime("%Y-%m-%d"),
        version=__version__,
        data=_readable(data),
        style=Markup(_asset("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return page.encode()


def _item_use(tally: Tally) -> ItemUse:
    item = tally.item
    return ItemUse(
        name=item_name(item),
        kind="doc" if item.is_doc else item.kind,
        series=series_of(item.key),
        size=tally.size,
        sent=tally.whole + tally.partial + tally.read,
        titled=tally.titled,
        loaded_by_client=tally.loaded_by_client,
        repeated=tally.repeated,
        denied=tally.denied,
        tokens=tally.tokens,
    )


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _readable(value: object) -> object:
    """Return a value whose text has hidden characters spelled out, and `?` for invalid bytes."""
    if isinstance(value, dict):
        return {key: _readable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_readable(inner) for inner in value]
    if type(value) is not str:  # Markup is our own, and must stay as it is
        return value
    return visible(value.encode(errors="replace").decode())
