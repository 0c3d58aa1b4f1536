"""A stand-in for one browser tab, so that what the page would show can be checked without a browser."""

import io
import json
import time

from plotly.io.json import to_json_plotly

from selector.analysis.analysis import Analysis
from selector.analysis.links import from_link
from selector.hosting import sharing
from selector.hosting.site import Visit
from selector.ui.respond import Request, respond

ADDRESS = "https://selector.example/"


class Tab:
    def __init__(self, site, visitor="someone", name="tab"):
        self.site, self.visitor, self.name = site, visitor, name
        self.state, self.views, self.updated, self.notice, self.searching = {}, {}, set(), None, False

    def do(self, *actions):
        reply = self.send({"tab": self.name, "actions": json.loads(json.dumps(actions)), **self.state})
        self.state = {name: reply[name] for name in ("link", "waiting", "drawn")}
        self.notice, self.searching, self.updated = reply["notice"], reply["searching"], set(reply["updates"])
        self.patient = reply["patient"]
        for view, props in reply["updates"].items():
            self.views.setdefault(view, {}).update(props)
        return self

    def finish(self):
        while self.searching:
            time.sleep(0.02)
            self.do()
        return self

    def upload(self, content, name="table.csv", action="open_source"):
        content = content if isinstance(content, bytes) else content.to_csv(index=False).encode()
        answer = self.put(content, name)
        if "link" in answer:
            return self.do(["open_link", answer["link"]])
        return self.do([action, {"kind": "upload", "id": answer["id"], "name": name}])

    def share(self, days=None):
        """A short link to what is on show."""
        return self.do(["share", {"days": days}, "make_link"]).address_in("share-link").partition("#")[2]

    def address_in(self, field):
        boxes = (node[1] for node in nodes(self.views["share-body"]["tree"]) if isinstance(node, list))
        return next(box["value"] for box in boxes if box.get("id") == field)

    def send(self, fields):
        return json.loads(to_json_plotly(respond(Request(address=ADDRESS, **fields), self.visit)))

    def put(self, content, name):
        return sharing.upload(self.visit, io.BytesIO(content), name)

    def saved(self):
        visit, file = self.visit, io.BytesIO()
        sharing.save(visit, Analysis(self.spec, visit), file)
        return file.getvalue()

    @property
    def visit(self):
        return Visit(self.site, self.visitor, self.name)

    @property
    def spec(self):
        return from_link(self.state["link"])

    def text(self, view):
        return "".join(node for node in nodes(self.views[view]["tree"]) if isinstance(node, str))


def nodes(tree):
    yield tree
    if isinstance(tree, list):
        for child in tree[2:]:
            yield from nodes(child)
