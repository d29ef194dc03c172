"""The page as a reader meets it: alone in a folder, offline, in a browser."""

import shutil
from pathlib import Path

import pytest
import yaml

from experiments.command import run

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
A4_TEXT = 680  # pixels between margins of 15 mm
KMEANS = {"_target_": "annealkit.clustering.forgy.forgy", "starts": 1}
PLAIN = {
    "data": {
        "_target_": "experiments.generators.gaussian",
        "clusters": 3,
        "size": 8,
        "dimensions": 4,
    },
    "methods": {"three": KMEANS | {"n_clusters": 3}, "nine": KMEANS | {"n_clusters": 9}},
    "factors": {"spread": [0.01, 0.02]},
    "replications": 16,
    "measures": ["rand"],
}


def claim(text, greater, less):
    return {
        "text": text,
        "measure": "rand",
        "greater": {"method": greater},
        "less": {"method": less},
    }


OWN = PLAIN | {
    "title": MARKUP,
    "summary": f"We studied {MARKUP}.",
    "glossary": {"three": f"Three of {MARKUP}", "unused": "No page needs this."},
    "methods": PLAIN["methods"] | {"long": KMEANS | {"n_clusters": 4, "label": "W" * 70}},
    "claims": {
        "true": claim("Three clusters fit best", "three", "nine"),
        "false": claim(f"Nine fit best {MARKUP}", "nine", "three"),
    },
    "main_claim": "true",
    "published": [
        {"experiment": "own", "measure": "rand", "method": "nine", "levels": {"spread": 0.01}}
        | {"value": "0.4242"}
    ],
    "alternatives": [
        {"set": {"methods.nine.n_clusters": 3, "methods.three.n_clusters": 9}},
        {"sweep": {"methods.three.n_clusters": [3, 4, 16, 20]}, "follow_up": True},
    ],
}


@pytest.fixture(scope="module")
def folders(study, tmp_path_factory):
    out = tmp_path_factory.mktemp("pages")
    for name, config in (("own", OWN), ("plain", PLAIN)):
        (out / f"{name}.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        assert run([f"experiment={out / name}.yaml", f"out={out}"]) == 0
    assert run([f"experiment={out}/own.yaml", f"out={out}", f"readings={out}/readings"]) == 0
    return {name: out / name for name in ("own", "plain", "readings")} | {"all": study / "all"}


@pytest.fixture
def opened(browser, folders, tmp_path):
    page = browser.new_page(viewport={"width": 1366, "height": 768}, offline=True)

    def open_alone(name):
        page.goto(Path(shutil.copy(folders[name] / "report.html", tmp_path)).as_uri())
        return page

    yield open_alone
    page.close()


EVERY_PAGE = pytest.mark.parametrize("name", ["all", "own", "plain", "readings"])


@EVERY_PAGE
def test_nothing_is_cut_at_any_width_or_in_print(opened, name):
    page = opened(name)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    for width, media in ((1366, "screen"), (683, "screen"), (390, "screen"), (A4_TEXT, "print")):
        page.set_viewport_size({"width": width, "height": 768})
        page.emulate_media(media=media)
        cut = page.evaluate(
            """[...document.querySelectorAll('td:not(:empty), dd, .table, h1')].filter(each => {
                const box = each.getBoundingClientRect();
                return !box.width || box.right > innerWidth || each.scrollWidth > box.width + 1;
            }).map(each => each.id || each.textContent).filter(text => text.trim())"""
        )
        assert cut == [], (width, media)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@EVERY_PAGE
def test_every_link_has_one_target(opened, name):
    page = opened(name)
    ids = page.eval_on_selector_all("[id]", "all => all.map(each => each.id)")
    links = page.eval_on_selector_all("a:not([download])", "all => all.map(a => a.hash.slice(1))")
    assert len(ids) == len(set(ids))
    assert len(links) > 4
    assert set(links) <= set(ids)


@pytest.mark.parametrize("width", [1366, 390])
def test_a_claim_leads_to_its_evidence_table_and_figure_and_back(opened, width):
    page = opened("all")
    page.set_viewport_size({"width": width, "height": 768})
    for text, shows in (("evidence", "M3"), ("Table 4-9", "alocal"), ("Figure 4-10", "alocal")):
        page.locator("[id='claim/local-gaussian']").get_by_role("link", name=text).click()
        target, contents = page.locator(":target"), page.locator("nav").bounding_box()
        assert shows in target.inner_text()
        assert contents["y"] == 0
        assert (contents["height"] if width == 390 else 0) <= target.bounding_box()["y"] < 200
        target.get_by_role("link", name="local-gaussian").click()
        assert page.locator(":target").get_attribute("id") == "claim/local-gaussian"


def test_downloads_of_a_page_that_is_alone_are_the_folders_files(opened, folders):
    page = opened("all")
    for place, label, file in (
        ("M3/table_4-9", "CSV", "M3/tables/table_4-9.csv"),
        ("table_comparisons", "LaTeX", "tables/table_comparisons.tex"),
        ("M3/figure_4-8", "PDF", "M3/figures/figure_4-8.pdf"),
        ("figure_forest", "PNG", "figures/figure_forest.png"),
    ):
        with page.expect_download() as download:
            page.locator(f"[id='{place}']").get_by_role("link", name=label).click()
        assert download.value.path().read_bytes() == (folders["all"] / file).read_bytes()
        assert download.value.suggested_filename.endswith(Path(file).name)
    exhibits = page.locator(".table, figure").count()
    assert page.locator("a[download][href^='data:']").count() == 2 * exhibits
    assert (folders["all"] / "report.html").stat().st_size < 7e6


def test_too_few_runs_are_said_once_and_every_term_is_defined(opened):
    page = opened("all")
    assert page.locator("td", has_text="no verdict").count() == 0
    assert page.get_by_text("make verdicts").count() == 1
    opening = page.locator("header").bounding_box()
    assert opening["y"] + opening["height"] < 768
    terms = page.eval_on_selector_all(
        "#terms + h3 ~ dl dt", "all => all.map(dt => [dt.textContent, dt.nextSibling.textContent])"
    )
    meanings = dict(reversed(terms))
    assert meanings["alocal"].endswith("Lower is better.")
    assert meanings["modified Rand"].endswith("Higher is better.")
    assert {"σ (spread)", "δ (delta)", "ε (epsilon)", "Forgy", "holds", "df"} <= set(meanings)
    assert not [
        text for text in meanings.values() if text.startswith(("Computed by", "A setting of"))
    ]


def test_an_own_study_opens_with_its_findings_and_its_text_stays_text(opened):
    page = opened("own")
    opening = page.locator("header").inner_text()
    assert f"We studied {MARKUP}." in opening
    assert "Of 2 claims, 1 holds and 1 is reversed." in opening
    assert "The main claim holds: Three clusters fit best" in opening
    assert f"Nine fit best {MARKUP}" in page.locator("header .reversed").inner_text()
    assert page.title() == f"own: {MARKUP}"
    assert page.locator("img:not([src^='data:']), b:text-is('bold')").count() == 0
    assert "0.4242" in page.locator("[id='own/table_rand'] tr.published").inner_text()
    assert page.get_by_text("No page needs this").count() == 0


def test_a_study_with_no_claims_says_what_it_found(opened):
    page = opened("plain")
    opening = page.locator("header").inner_text()
    assert "scores three and nine by modified Rand" in opening
    assert "highest for three" in opening
    assert page.locator("h2").all_inner_texts() == [
        "Design",
        "Tables",
        "Figures",
        "Terms",
        "Provenance",
    ]


def test_the_page_of_readings_says_which_verdicts_change(opened):
    opening = opened("readings").locator("header").inner_text()
    assert "the same under every reading for 0 of 2 claims" in opening
    assert "it holds as usually read, but is reversed with n_clusters=" in opening
    assert "of the claim true holds from 3 to 4 and is reversed from 16 to 20." in opening
