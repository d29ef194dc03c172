"""The commands' figures, as Matplotlib lays them out."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from scipy.spatial import Delaunay

from annealkit.cli.figures.colouring import Groups, is_quantity


def table(n, **others):
    rows = np.random.default_rng(0).normal(size=(n, 4))
    pd.DataFrame(dict(zip("abcd", rows.T, strict=True)) | others).to_csv("d.csv", index=False)


def rendered(figure):
    figure.set_dpi(170)
    FigureCanvasAgg(figure).draw()
    return figure


def drawn(axes):
    return np.vstack([line.get_xydata() for line in axes.lines])


@pytest.mark.parametrize(("n", "fewest", "most"), [(25, 25, 25), (140, 40, 140), (1500, 10, 60)])
@pytest.mark.parametrize("line", ["map d.csv", "cluster d.csv -k 3"])
def test_names_cover_no_other_and_no_point(annealkit, figures, line, n, fewest, most):
    table(n, name=[f"Wide $name {i}" if i % 3 else f"n{i}" for i in range(n)])
    assert annealkit(*line.split())[0] == 0
    axes = rendered(figures[0]).axes[0]
    boxes, spots = (
        [text.get_window_extent() for text in axes.texts],
        axes.transData.transform(drawn(axes)),
    )
    assert fewest <= len(boxes) <= most
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert not any(box.count_contains(spots) for box in boxes)
    assert all(axes.bbox.contains(*box.p0) and axes.bbox.contains(*box.p1) for box in boxes)


def test_each_name_stands_by_its_own_point(annealkit, figures):
    table(12, name=list("ABCDEFGHIJKL"))
    annealkit("map", "d.csv")
    axes, rows = rendered(figures[0]).axes[0], pd.read_csv("d_map/map.csv", index_col="name")
    for text in axes.texts:
        spot = axes.transData.transform(rows.loc[text.get_text(), ["x", "y"]].to_numpy())
        assert text.get_window_extent().padded(21 * 170 / 72).contains(*spot)


@pytest.mark.parametrize(
    ("count", "stem"), [(25, "_plot "), (25, ""), (70, "a rather long name of a group ")]
)
def test_legend_has_every_group_in_order_within_the_figure(annealkit, figures, count, stem):
    table(3 * count, group=[f"{stem}{i % count}" for i in range(3 * count)])
    annealkit("map", "d.csv", "--label", "group")
    figure = rendered(figures[0])
    (legend,) = figure.legends
    assert [int(text.get_text().split()[-1]) for text in legend.get_texts()] == list(range(count))
    looks = {(to_hex(each.get_color()), each.get_marker()) for each in legend.legend_handles}
    assert len({colour for colour, _ in looks}) == min(count, 56)
    box = legend.get_window_extent()
    assert figure.bbox.contains(*box.p0) & figure.bbox.contains(*box.p1)
    assert not any(box.overlaps(axes.get_tightbbox()) for axes in figure.axes)


@pytest.mark.parametrize("line", ["map d.csv", "cluster d.csv -k 3"])
def test_quantity_is_a_colour_scale(annealkit, figures, line):
    table(40, pH=[np.nan, *np.linspace(4, 8, 39).round(2)])
    annealkit(*line.split(), "--label", "pH", "--out", "o")
    assert "the label is a quantity" in Path("o/summary.json").read_text()
    bar = figures[0].axes[-1]
    assert (bar.get_xlabel(), bar.get_xlim()) == ("pH (grey: no value)", (4, 8))
    assert all(legend.get_title().get_text() != "pH" for legend in figures[0].legends)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (np.arange(200) % 25, False),
        (np.arange(200) % 60 + 18, True),
        (np.arange(20) * 37, True),
        (np.arange(60) % 3 / 2, False),
    ],
)
def test_numbers_are_groups_or_a_quantity(values, expected):
    assert is_quantity(values.astype(float)) == expected


@pytest.mark.parametrize("count", [9, 25, 100, 400])
def test_neighbouring_clusters_never_share_a_colour(count):
    centres = np.random.default_rng(count).random((count, 2))
    colours = Groups.of("", np.arange(count), centres).colours
    triangles = Delaunay(centres).simplices
    for one, other in (triangles[:, pair].T for pair in combinations(range(3), 2)):
        touching = np.linalg.norm(centres[one] - centres[other], axis=1) < 3 / count**0.5
        assert (colours[one] != colours[other])[touching].all()


def test_three_dimensions_are_all_shown_and_a_range_is_plotted(annealkit, figures):
    table(9)
    annealkit("map", "d.csv", "--dimensions", "3..5")
    panels = [axes for axes in figures[0].axes if axes.get_visible()]
    assert [axes.get_xlabel()[-1] + axes.get_ylabel()[-1] for axes in panels[:3]] == [
        "12",
        "13",
        "23",
    ]
    np.testing.assert_allclose(
        np.sort(drawn(panels[2]), axis=0), np.sort(pd.read_csv("d_map/map.csv")[["y", "z"]], axis=0)
    )
    assert [axes.get_ylabel() for axes in panels[4:]] == ["Sammon's stress", "Kruskal's stress-1"]
    assert list(drawn(panels[4])[:, 0]) == [3, 4, 5]


@pytest.mark.parametrize("words", ["", "--metric cityblock"])
def test_rows_beyond_the_mapped_sample_are_drawn_with_their_clusters(
    annealkit, figures, words, monkeypatch
):
    monkeypatch.setattr("annealkit.cli.plane._MOST_MAPPED", 50)
    table(300, e=np.arange(300) % 2 * 30.5)
    annealkit("cluster", "d.csv", "-k", "2", *words.split())
    left, right = sorted((line.get_xdata() for line in figures[0].axes[0].lines), key=np.mean)
    assert (len(left), len(right)) == (150, 150)
    assert left.max() + 15 < right.min()


def test_applied_rows_are_drawn_and_named_among_the_earlier_ones(annealkit, figures):
    table(300)
    annealkit("map", "d.csv")
    Path("new.csv").write_text("name,a,b,c,d\np,3.5,0,0,0\nq,-3.5,0,0,0\n")
    annealkit("apply", "d_map", "new.csv")
    (axes,) = figures[1].axes
    assert [text.get_text() for text in axes.texts] == ["p", "q"]
    assert [len(line.get_xdata()) for line in axes.lines] == [300, 2]
