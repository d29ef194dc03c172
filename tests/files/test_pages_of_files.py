"""map.html and clusters.html in a browser, offline."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

MARKUP = [
    '</script><img src=x onerror="window.run=1">',
    "<b>bold</b> &amp;",
    "%{x} $a^2$ <!--",
    "日本",
]
# Where the plot has drawn a point, in the window.
PLACE = """([x, y]) => {
    const plot = document.querySelector('#plot'), box = plot.getBoundingClientRect();
    const {xaxis, yaxis} = plot._fullLayout;
    return [box.left + xaxis._offset + xaxis.l2p(x), box.top + yaxis._offset + yaxis.l2p(y)];
}"""
RANGE = "document.querySelector('#plot').layout.xaxis.range"
CAMERA = "document.querySelector('#plot')._fullLayout.scene._scene.getCamera().eye"


@pytest.fixture
def opened(browser):
    page, faults = browser.new_page(viewport={"width": 1200, "height": 800}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on(
        "request", lambda request: request.url.startswith("file:") or faults.append(request.url)
    )

    def open_page(path):
        page.goto(Path(path).resolve().as_uri())
        page.wait_for_selector("body[data-ready]")
        return page

    yield open_page
    page.close()
    assert not faults


def hover(page, point):
    page.mouse.move(*page.evaluate(PLACE, list(point)))
    page.wait_for_selector("#row:not([hidden])")
    return page.inner_text("#row")


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def test_hover_gives_a_rows_name_and_values_and_text_stays_text(undrawn, opened):
    columns = {
        "name": MARKUP,
        MARKUP[1]: MARKUP[::-1],
        MARKUP[0]: [0, 9.25, 0, 9],
        "b": [0.5, 0, 7, 123456789.5],
    }
    pd.DataFrame(columns).to_csv("d.csv", index=False)
    undrawn("map d.csv --label 2 --standardize --out o")
    page, rows = opened("o/map.html"), pd.read_csv("o/map.csv")
    text = hover(page, rows.loc[0, ["x", "y"]])
    assert text.splitlines()[0] == MARKUP[0]
    assert f"{MARKUP[1]}\t{MARKUP[3]}" in text
    assert f"{MARKUP[0]}\t0\nb\t0.5" in text
    legend = page.locator(".legendtext").all_text_contents()
    assert {*MARKUP[1:]} < {*legend}
    assert page.evaluate("[window.run, document.querySelectorAll('img, b, a').length]") == [None, 0]
    assert f"{json.loads(Path('o/summary.json').read_text())['stress']:.4g}" in page.inner_text(
        "footer"
    )
    buttons = page.eval_on_selector_all(
        ".modebar-btn", "all => all.map(each => each.dataset.title)"
    )
    assert not [title for title in buttons if "share" in title.lower() or "cloud" in title.lower()]


def test_many_rows_can_be_zoomed_searched_and_coloured_by_each_k(undrawn, opened):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(4_000, 2)), columns=["a", "b"])
    rows.loc[777] = 6.5, 0.25
    rows.assign(name=[f"r{i}" for i in rows.index], cluster_2="old").to_csv("d.csv", index=False)
    undrawn("cluster d.csv -k 2..3 --effort 0.1")
    page = opened("d_cluster/clusters.html")
    lines, own = (
        hover(page, [6.5, 0.25]).splitlines(),
        pd.read_csv("d_cluster/clusters.csv").loc[777],
    )
    assert lines[:2] == ["r777", "input_cluster_2\told"]
    assert f"cluster_2\t{own['cluster_2']}" in lines
    low, high = page.evaluate(RANGE)
    drag(page, (500, 300), (600, 400))
    page.wait_for_function(f"{RANGE}[0] > {low} && {RANGE}[1] < {high}")
    page.fill("#find", "r777")
    assert page.inner_text("#found") == "1 found"
    for k in (2, 3):
        page.select_option("#colour", f"cluster_{k}")
        page.wait_for_function(f"document.querySelectorAll('.legendtext').length == {k}")
    assert page.evaluate(RANGE)[0] > low


def test_map_of_three_dimensions_turns(undrawn, opened):
    undrawn("map iris.csv --label species --dimensions 3")
    page = opened("iris_map/map.html")
    before = page.evaluate(CAMERA)
    drag(page, (500, 400), (700, 420))
    page.wait_for_function(f"Math.abs({CAMERA}.x - {before['x']}) > 0.1")
