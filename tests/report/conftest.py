from dataclasses import dataclass, field
from html.parser import HTMLParser

import pytest

from leadline.pipeline.running import call_stage
from leadline.report.handover import read_explored

VOID = {"meta"}


@dataclass
class Node:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(c if isinstance(c, str) else c.text for c in self.children).strip()

    def all(self, *tags):
        """Every element below this one, or those with these tags."""
        for child in self.children:
            if isinstance(child, Node):
                if not tags or child.tag in tags:
                    yield child
                yield from child.all(*tags)

    def titled(self, tags, title_tags):
        return [(next(node.all(*title_tags)).text, node) for node in self.all(*tags)]

    def section(self, title):
        [found] = [node for name, node in self.titled(["section"], ["h3"]) if name == title]
        return found

    @property
    def figures(self):
        return dict(self.titled(["figure", "details"], ["figcaption", "summary"]))

    @property
    def rows(self):
        return [[cell.text for cell in row.all("th", "td")] for row in self.all("tr")]

    @property
    def bars(self):
        """Each bar's texts, by its label and any heading above it."""
        found, heading = {}, None
        for label, *cells in self.rows:
            if cells:
                found[(heading, label) if heading else label] = [text for text in cells if text]
            else:
                heading = label
        return found

    @property
    def facts(self):
        terms, facts = self.all("dt"), self.all("dd")
        return {term.text: fact.text for term, fact in zip(terms, facts, strict=True)}


class Parser(HTMLParser):
    """Fails on a tag that is closed out of turn."""

    def __init__(self):
        super().__init__()
        self.open = [Node("", {})]

    def handle_starttag(self, tag, attributes):
        node = Node(tag, dict(attributes))
        self.open[-1].children.append(node)
        if tag not in VOID:
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, text):
        self.open[-1].children.append(text)


def parse(html):
    parser = Parser()
    parser.feed(html)
    [root] = parser.open
    return root


def call(workspace, *names):
    with workspace.entered():
        for name in ("plan", *names):
            call_stage(name)


@pytest.fixture(scope="session")
def explored():
    """The data's part of a workspace's report, for which no model need train."""

    def run(workspace):
        call(workspace, "ingest", "digest", "explore")
        with workspace.entered():
            return parse(read_explored().html)

    return run


@pytest.fixture(scope="session")
def reported():
    def run(workspace, train=True):
        workspace.run_stages() if train else None
        call(workspace, "explore", "explain", "report")
        return parse((workspace.root / "reports/report.html").read_text("utf-8"))

    return run
