import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from workspaces import Workspace

from leadline.pipeline.running import call_stage
from leadline.report.handover import read_explored

VOID = {"meta", "wbr"}


@dataclass
class Node:
    tag: str
    attributes: dict
    children: list = field(default_factory=list)

    @property
    def text(self):
        return "".join(self.texts()).strip()

    def texts(self):
        for child in self.children:
            yield from [child] if isinstance(child, str) else child.texts()

    @property
    def classes(self):
        return self.attributes.get("class", "").split()

    def all(self, *tags):
        """Every element below this one, or those with these tags."""
        for child in self.children:
            if isinstance(child, Node):
                if not tags or child.tag in tags:
                    yield child
                yield from child.all(*tags)

    @property
    def sections(self):
        return {node.attributes["aria-label"]: node for node in self.all("section")}

    def section(self, title):
        return self.sections[title]

    @property
    def figures(self):
        figures = self.all("figure", "details")
        return {title.text: node for node in figures for title in node.all("figcaption", "summary")}

    @property
    def plots(self):
        return [node for node in self.all("div") if "plot" in node.classes]

    def ticks(self, axis):
        """A plot's labels, by their percent of the axis."""
        [ticks] = (node for node in self.all("p") if node.classes[:2] == [axis, "ticks"])
        return {
            float(re.search(r"[\d.]+", s.attributes["style"])[0]): s.text for s in ticks.all("span")
        }

    def points(self, style):
        """Each such mark's points, as a reader takes them off the axes. Dates stay percents."""
        marks = [path.attributes["d"] for path in self.all("path") if style in path.classes]
        found = [np.array(re.findall(r"(\d+) (\d+)", mark), float) / 10 for mark in marks]
        for points in found:
            points[:, 1] = 100 - points[:, 1]
            for values, ticks in zip(points.T, map(self.ticks, "xy"), strict=True):
                labels = [
                    t.replace("−", "-").replace("k", "e3").replace("M", "e6")
                    for t in ticks.values()
                ]
                if not re.search(r"\d-", labels[0]):
                    values[:] = np.polyval(
                        np.polyfit(list(ticks), np.array(labels, float), 1), values
                    )
        return found

    @property
    def lines(self):
        return self.points("line")

    @property
    def dots(self):
        return np.vstack(self.points("cloud"))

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
            sections = [each for topic in read_explored().topics.values() for each in topic]
        return parse("".join(f'<section aria-label="{t}">{body}</section>' for t, body in sections))

    return run


@pytest.fixture(scope="session")
def reported():
    def run(workspace, train=True):
        workspace.run_stages() if train else None
        call(workspace, "explore", "explain", "report")
        return parse((workspace.root / "reports/report.html").read_text("utf-8"))

    return run


@pytest.fixture(scope="session")
def forecast(tmp_path_factory, reported):
    """Four shops' weekly sales, under long names. `rows` has the submitted predictions."""
    target, weeks = (
        "weekly_takings_in_the_local_currency_net_of_returns",
        pd.date_range("2020-01-06", periods=66, freq="7D"),
    )
    shops = [f"the-shop-on-the-corner-of-Long-Street-and-Avenue-{n}" for n in range(4)]
    rows = pd.MultiIndex.from_product([shops, weeks], names=["shop", "week"]).to_frame(index=False)
    level, swing = 1e5 * (1 + rows.index // 66), 1 + rows.index % 66 % 4 / 5
    rows[target] = np.rint(level * swing * np.random.default_rng(0).normal(1, 0.05, len(rows)))
    rows = rows.assign(id=rows.index)
    train, test = rows[rows.week < weeks[60]], rows[rows.week >= weeks[60]].drop(columns=target)
    steps = [
        {"calendar": {}},
        {"lags": {"lags": [1, 2], "season": 4}},
        {"rolling": {"windows": [4, "all"]}},
    ]
    steps += [{"smooth": {"season": 4}}, {"smooth": {}}, {"relative": {"to": "smooth1"}}]
    steps += [{"time_since": {}}, {"date_parts": "week"}, {"drop": "week"}]
    timing = {"column": "week", "series": "shop", "frequency": "week", "seasons": [4], "horizon": 6}
    trees = {"kind": "lightgbm", "recipe": "history", "params": {"n_estimators": 20}}
    workspace = Workspace.holding(
        tmp_path_factory.mktemp("forecast") / "w",
        train,
        test,
        data={"target": target, "task": "regression"},
        metric="mae",
        validation={"scheme": "time", "folds": 2, **timing},
        recipes={"history": {"steps": steps}, "series": {"steps": [{"timeline": {}}]}},
        models={
            "naive": {"kind": "seasonal_naive", "recipe": "series", "params": {"season": 4}},
            "trees": trees | {"offset": "{target}_offset", "unit": "{target}_unit"},
        },
        blend={"method": "greedy"},
        submit={"model": "blend"},
    )
    page = reported(workspace)
    stored = pd.concat(
        pd.read_parquet(workspace.root / f"data/evaluation/{n}.parquet") for n in ("oof", "test")
    )
    rows["predicted"] = stored.set_index(stored.id.astype(int))[target]
    rows[target] = train[target]
    return SimpleNamespace(workspace=workspace, page=page, rows=rows, target=target)
