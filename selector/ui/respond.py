"""The page's one round trip: apply what the user did to the spec, and send back the views that changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field

from selector.analysis import edits
from selector.analysis.analysis import Analysis
from selector.analysis.cache import digest
from selector.analysis.edits.selection import after_waiting
from selector.analysis.links import from_link, to_link
from selector.analysis.opening import HOME, OpenQuestion, example_source, opening_spec
from selector.analysis.spec import Source, Spec
from selector.errors import InputError, listing
from selector.hosting import sharing
from selector.hosting.logs import log_failure
from selector.hosting.shares import is_short
from selector.hosting.site import Visit
from selector.hosting.store import StoreTrouble
from selector.hosting.tasks import SEARCH
from selector.hosting.uploads import MissingUpload
from selector.models.differences import differences
from selector.models.printing import formula
from selector.terms.columns import StrayText
from selector.ui import frame, share
from selector.ui.components import Action, View

BYTES_PER_CHARACTER = 10  # Of a drawing in memory, against its JSON.
AWAITED = "awaited"  # Names an unasked job that is all the tab waits for. Until it ends, a poll draws nothing.
UNEXPECTED = "Selector failed to do that, through a fault of its own. Your analysis is as it was."


class Request(BaseModel):
    tab: str = Field(max_length=64)
    address: str = Field("", max_length=2000)  # Of the page.
    link: str | None = None  # The analysis on show.
    waiting: str | None = None  # A link that will open once its file is uploaded again.
    actions: list[Annotated[list[Any], Field(min_length=1)]] = Field([], max_length=200)
    drawn: dict[str, str] = {}  # A key for what each view shows now.


@dataclass
class Notice:
    text: str
    kind: str = "refusal"
    choices: dict[str, Sequence[Action]] = field(default_factory=dict)


def respond(request: Request, visit: Visit) -> dict[str, Any]:
    return _Turn(request, visit).reply()


class _Turn:
    def __init__(self, request: Request, visit: Visit) -> None:
        self.request, self.visit, self.waiting = request, visit, request.waiting
        self.notice: Notice | None = None
        self.error: InputError | None = None
        self.dialog: share.Dialog | None = None
        if request.actions:  # A running search's news can wait for the next poll, and the click need not.
            visit.seen_search = request.drawn.get(SEARCH, "")

    def reply(self) -> dict[str, Any]:
        link, actions = self.request.link, self.request.actions
        before = analysis = self._attempt(None, ["open_link", link], last=not actions) if link else None
        if isinstance(self.error, StoreTrouble):
            raise self.error  # The page then stays as it is.
        if analysis and not actions and self.visit.follower.is_running(self.request.drawn.get(AWAITED, "")):
            return self._reply(analysis, True, self.request.drawn, {})
        for action in actions:
            analysis = self._attempt(analysis, action, last=action is actions[-1])
        analysis = analysis or self._attempt(None, ["open_home"], last=True) or self._open(HOME)
        if before and link and not self.dialog and _is_left_behind(before.spec, analysis.spec):
            self.notice = self.notice or Notice("Your earlier analysis is kept.", "news")
            self.notice.choices[f"Back to {before.spec.source.name[:40] or before.spec.source.id}"] = [
                ["open_link", link]
            ]
        try:
            return self._drawn(after_waiting(analysis))
        except Exception:
            if before is None or analysis is before:
                raise
            log_failure("A view could not be drawn")
            self.notice = Notice(UNEXPECTED)
            return self._drawn(before.of(before.spec))

    def _attempt(self, analysis: Analysis | None, action: Action, last: bool) -> Analysis | None:
        """The analysis after the action or, with a notice of why not, as it was."""
        try:
            changed = self._act(analysis, action)
            if changed and last:
                # A spec too large for a link, or a search that cannot run, refuses the action too.
                to_link(changed.spec), changed.ranking
        except InputError as error:
            self.error, self.notice = error, Notice(str(error), choices=_ways_out(error, action))
            if isinstance(error, MissingUpload) and action[0] == "open_link":
                self.waiting = action[1]
        except Exception:
            log_failure("An action failed")
            self.notice = Notice(UNEXPECTED)
        else:
            return changed
        return analysis

    def _act(self, analysis: Analysis | None, action: Action) -> Analysis | None:
        follower = self.visit.follower
        match action:
            case ["open_link", str(link)] if is_short(link):
                return sharing.open_link(self.visit, link)
            case ["open_link", str(link)] if link.startswith(share.MANAGEMENT):
                self.dialog = share.managing(link)
                return analysis
            case ["open_link", str(link)]:
                return Analysis(from_link(link), self.visit)
            case ["open_home"]:
                home = self.visit.site.home
                return self._open(home) if isinstance(home, Source) else self.visit.reopen(home.link, home.search)
            case ["share"]:
                self.dialog = share.Dialog()
                return analysis
            case ["share", dict(fields), *deed]:
                return self._share(analysis, share.Dialog(**fields), deed)
            case ["open_example", str(name)]:
                return self._open(example_source(name))
            case ["open_source", dict(fields), *strays_as_missing]:
                return self._reopen(source := Source(**fields)) or self._open(source, any(strays_as_missing))
            case ["stop_search"]:
                follower.stop(SEARCH)
                return analysis and analysis.of(analysis.spec)
            case ["search_again"]:
                follower.restart(SEARCH)
                return analysis and analysis.of(analysis.spec)
            case ["stop_job", str(name)]:
                follower.stop(name)
                return analysis
            case ["restart_job", str(name)]:
                follower.restart(name)
                return analysis
        if analysis is None:
            return None
        if not isinstance(action[0], str) or action[0] not in edits.EDITS:
            raise InputError("Selector does not know that action. Reload the page, in case it was upgraded.")
        changed = edits.apply(analysis, action)
        by_hand = action[0] in ("exclude_row", "restore_rows")  # A lesson's step sets the rows too, and says so itself.
        if by_hand and changed.spec.data.excluded_rows != analysis.spec.data.excluded_rows:
            self.notice = _what_changed(analysis, changed)
        return changed

    def _share(self, analysis: Analysis | None, dialog: share.Dialog, deed: list) -> Analysis | None:
        self.dialog = dialog  # It is drawn with the reason, should the deed be refused.
        self.dialog = share.act(self.visit, analysis, dialog, deed)
        self.visit.check_again()
        try:
            return analysis and analysis.of(analysis.spec)
        except MissingUpload:  # Its table has just been deleted.
            return None

    def _open(self, source: Source, strays_as_missing: bool = False) -> Analysis:
        analysis = Analysis(opening_spec(source, self.visit, strays_as_missing), self.visit)
        guess = [f"The response is `{analysis.spec.response}`, which is a guess: change it at the top left if need be."]
        guess += self.visit.site.uploads.expiry_notes
        if notes := [*analysis.table.attrs.get("notes", []), *guess * (source.kind == "upload")]:
            self.notice = Notice(" ".join(notes), "news")
        return analysis

    def _reopen(self, source: Source) -> Analysis | None:
        if self.waiting is None or (spec := from_link(self.waiting)).source.id != source.id:
            return None
        self.waiting = None
        return Analysis(spec, self.visit)

    def _drawn(self, analysis: Analysis) -> dict[str, Any]:
        drawn, updates = dict(self.request.drawn), dict[str, dict[str, Any]]()
        for view in frame.views(analysis):
            name = f"{view.id}.{view.prop}"
            props = None if view.depends else view.props(analysis)
            key = digest(view.depends(analysis) if view.depends else _as_json(props))
            if drawn.get(name) != key:
                drawn[name] = key
                updates.setdefault(view.id, {}).update(props or _drawing(analysis, view, key))
        drawn[SEARCH] = analysis.search.edition
        self.visit.follower.keep_only([SEARCH, *analysis.jobs])
        if drawn.get("trouble", "") != (editions := " ".join(self.visit.trouble)):
            drawn["trouble"] = editions
            self.notice = self.notice or next(map(Notice, self.visit.trouble.values()), None)
        if self.dialog:
            refusal, self.notice = self.notice and self.notice.kind == "refusal" and self.notice.text, None
            tree = share.draw(self.visit, analysis, self.dialog, self.request.address, refusal or None)
            updates["share-body"] = {"tree": tree}
        running = [name for name, job in analysis.jobs.items() if job.running] + [SEARCH] * analysis.search.running
        drawn[AWAITED] = running[0] if len(running) == 1 and running[0] in self.visit.unasked else ""
        return self._reply(analysis, bool(running), drawn, updates)

    def _reply(self, analysis: Analysis, searching: bool, drawn: dict[str, str], updates: dict) -> dict[str, Any]:
        return {
            "link": to_link(analysis.spec),
            "waiting": self.waiting,
            "screen": frame.screen_of(analysis),
            "searching": searching,
            "patient": self.visit.site.runner.traffic.is_full_with(self.request.tab),
            "notice": self.notice and vars(self.notice),
            "drawn": drawn,
            "updates": updates,
        }


def _drawing(analysis: Analysis, view: View, key: str) -> dict[str, Any]:
    """Drawn once for all who may read the table, unless it might show a second file, which they may not."""
    if analysis.spec.new_rows.source:
        return view.props(analysis)
    name = "drawing", view.id, view.prop, key
    return analysis.kept(name, lambda: view.props(analysis), lambda props: BYTES_PER_CHARACTER * len(_as_json(props)))


def _as_json(props: object) -> bytes:
    """Only to weigh or compare a drawing, which this does several times sooner than `repr`."""
    return orjson.dumps(props, default=repr, option=orjson.OPT_NON_STR_KEYS)


def _is_left_behind(before: Spec, after: Spec) -> bool:
    """Whether work of the user's own went off the screen with its table."""
    loses_lesson = bool(before.learn.own.steps) and not after.learn.own.steps
    return before.source != after.source and (before.source.kind == "upload" or loses_lesson)


def _ways_out(error: InputError, action: Action) -> dict[str, Sequence[Action]]:
    if isinstance(error, OpenQuestion):
        again = "predict_file" if action[0].startswith("predict_") else "open_source"
        return {label: [[again, source.model_dump(), *more]] for label, (source, *more) in error.answers.items()}
    if isinstance(error, StrayText):
        choices: dict[str, Sequence[Action]] = {"Treat as missing": [["set_type", error.column, "number"], action]}
        if not error.is_response:
            choices["Use as a category"] = [["set_type", error.column, "category"], action]
        return choices
    return {}


def _what_changed(before: Analysis, after: Analysis) -> Notice:
    old, new = before.ranking.table.iloc[0], after.ranking.table.iloc[0]
    was, now = set(before.spec.data.excluded_rows), set(after.spec.data.excluded_rows)
    deed = f"{'Without' if now - was else 'With'} {listing(after.row_names(sorted(now ^ was)), 3)}"
    gains, losses = differences(old["terms"], new["terms"])
    changes = [f"{verb} `{formula(terms, 6)}`" for verb, terms in (("gains", gains), ("loses", losses)) if terms]
    so_far = " so far" if after.search.running else ""
    outcome = f"the winner{so_far} {' and '.join(changes) or 'keeps its terms'}"
    undo = [["restore_rows", row] for row in now - was] + [["exclude_row", row] for row in was - now]
    fit = f"Its {after.ranking.criteria['r2'].label} goes from {old['r2']:.4f} to {new['r2']:.4f}."
    return Notice(f"{deed}, {outcome}. {fit}", "news", {"Undo": undo[:200]})
