"""The page in a real browser, with long names: on a phone, on a laptop and on A4."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
from workspaces import Workspace, made_up_tables

BROWSER = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--hide-scrollbars"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]
# A4 less the page's margins is 186 mm.
WIDTHS = {"phone": 390, "laptop": 1280, "print": 703}
LONG = "years_since_the_last_major_renovation_of_the_property_as_reported"
NAMES = {"a": LONG, "b": "W" * 70, "c": "Район города, в котором находится объект недвижимости"}

pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome on PATH")


def classes_workspace(root):
    kinds = [f"Extraordinarily_Long_Species_Name_{number}" for number in range(7)]
    train, test = made_up_tables(lambda signal: pd.qcut(signal, 7, kinds))
    train, test = (
        table.assign(
            **{f"MeasurementNumber{n}": (table.a + table.id % n) * 1e9 for n in range(2, 12)}
        )
        .assign(b=table.b.where(table.id % 5 > 0) + 9 * (table.id >= 240))
        .assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(table.a * 99, "D").dt.round("D"))
        .replace({"red": "红色" * 20, "blue": "a pale and rather greyish shade of blue, or so"})
        .rename(columns=NAMES)
        for table in (train, test)
    )
    space = {"C": [1e-3, 1.0], "tol": [1e-3], "max_iter": [50], "fit_intercept": [True]}
    line = {"kind": "logistic", "recipe": "plain", "search": {"method": "grid", "space": space}}
    return Workspace.holding(
        root,
        train,
        test,
        data={"task": "multiclass"},
        metric="logloss",
        recipes={"plain": {"steps": [{"count": NAMES["c"]}], "scale": "standard"}},
        models={"logistic_regression_with_a_grid_search_over_its_penalty": line},
        report={
            "title": LONG,
            "recipe": "plain",
            "split_by": NAMES["c"],
            "pair_plot": [*NAMES.values(), "day", "MeasurementNumber2"],
            "learning_curve": False,
        },
    )


@pytest.fixture(scope="module")
def faults(tmp_path_factory, reported, forecast):
    folder = tmp_path_factory.mktemp("layout")
    reported(classes := classes_workspace(folder / "w"))
    pages = {
        name: (workspace.root / "reports/report.html").read_text("utf-8")
        for name, workspace in {"classes": classes, "forecast": forecast.workspace}.items()
    }
    views = {(name, view): page for name, page in pages.items() for view in WIDTHS}
    views["spoilt", "phone"] = pages["classes"].replace(
        "</style>", "* { white-space: nowrap }</style>"
    )
    frames = []
    for (name, view), page in views.items():
        if view == "print":
            page = page.replace("@media print", "@media all").replace(
                "@media screen", "@media print"
            )
        size = f'width="{WIDTHS[view]}" height="800"'
        frames.append(f'<iframe name="{name} {view}" {size} srcdoc="{html.escape(page)}"></iframe>')
    script = Path(__file__).with_name("clipping.js").read_text("utf-8")
    frame = folder / "frames.html"
    frame.write_text(f"<meta charset=utf-8><script>{script}</script>{''.join(frames)}", "utf-8")
    command = [
        BROWSER,
        *FLAGS,
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        frame.as_uri(),
    ]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=300)
    return json.loads(unquote(re.search("<body>(.*)</body>", shown.stdout)[1]))


@pytest.mark.parametrize("view", WIDTHS)
@pytest.mark.parametrize("page", ["classes", "forecast"])
def test_no_text_is_clipped_and_the_contents_stay_in_view(faults, page, view):
    assert faults[f"{page} {view}"] == []


def test_the_check_sees_a_spoilt_layout(faults):
    kinds = {fault.partition(":")[0] for fault in faults["spoilt phone"]}

    assert {"the page scrolls sideways", "outside its figure", "overlapping"} <= kinds
