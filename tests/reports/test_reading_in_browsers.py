"""Following links, searching and reading the HTML report, in Chromium and in Firefox."""

import browsers
import pytest
from msgspec.structs import replace

from lemmacheck.reports.html import render_html
from lemmacheck.reports.record import Figure

SHOWN = "$$('.claim').filter((card) => card.checkVisibility()).map((card) => card.id.slice(6))"
WIDE = r"\frac{1}{" + " + ".join(f"x_{{{k}}}" for k in range(9)) + "}"
VAST = r"\frac{1}{" + " + ".join(f"x_{{{k}}}" for k in range(60)) + "}"


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, tmp_path_factory):
    log = tmp_path_factory.mktemp("browser") / "log"
    with browsers.chromium_tab() if request.param == "chromium" else browsers.firefox_tab(log) as opened:
        yield opened


@pytest.fixture
def address(sample, by_id, tmp_path):
    """Of a report long enough that a link's target lies many screens away."""
    tiny = Figure(lower="1.23456789012e-105", upper="1.23456789013e-105", text="1.23457e-105")
    lemma = replace(by_id["gelu-lipschitz"], note="The error is 1.23457e-105 there. " * 9)
    lemma.comparison = replace(lemma.comparison, measured=tiny)
    sample.claims[2:2] = [replace(lemma, id=f"lemma-{k}", title=f"Step {k} of $x^2$") for k in range(1, 24)]
    sample.claims += [replace(by_id["as-printed"], id=f"slip-{k}") for k in range(4)]
    sample.claims += [replace(by_id["main-theorem"], id=name, show_latex=it) for name, it in (("w", WIDE), ("v", VAST))]
    (path := tmp_path / "report.html").write_text(render_html(sample), "utf-8")
    return path.as_uri()


def is_below_the_toolbar(name):
    top = f"$('#claim-{name}').getBoundingClientRect().top - $('nav').getBoundingClientRect().bottom"
    return f"{top} >= 0 && {top} < 40"


def search(tab, words):
    tab.run(f"($('#search').value = {words!r}, $('#search').dispatchEvent(new Event('input')))")
    return tab.run(SHOWN)


def test_a_link_under_a_filter_lands_on_its_claim_and_back_keeps_the_place(tab, address):
    tab.open(address)
    tab.run("$('[data-filter=refuted]').click()")
    filtered = tab.run(SHOWN)
    place = tab.run("($('#claim-as-printed .repair').scrollIntoView(), scrollY)")
    tab.run("$('#claim-as-printed .repair a').click()")
    assert tab.comes_true("$('.claim:target')?.id == 'claim-repaired'")
    assert tab.comes_true("(box => box.top >= 40 && box.top < innerHeight - 60)($(':target').getBoundingClientRect())")
    tab.back()
    assert tab.comes_true(f"Math.abs(scrollY - {place}) < 2 && location.search == '?verdict=refuted'")
    assert tab.run(SHOWN) == filtered


def test_the_address_keeps_the_filter_and_the_search(tab, address):
    tab.open(address)
    tab.run("$('[data-filter=refuted]').click()")
    assert search(tab, "slip 3") == ["slip-3"]
    tab.open(tab.run("location.href"))
    assert (tab.run(SHOWN), tab.run("$('#search').value")) == (["slip-3"], "slip 3")


@pytest.mark.parametrize("width", [1100, 660])
def test_a_claims_link_shows_that_claim_clear_of_the_toolbar_even_when_reloaded(tab, address, width):
    tab.open(f"{address}?q=step#claim-lemma-17", width)
    assert (tab.run("$('nav').offsetHeight") > 70) == (width < 700)
    assert tab.comes_true(is_below_the_toolbar("lemma-17"))
    tab.reload()
    assert tab.comes_true(is_below_the_toolbar("lemma-17"))


def test_search_finds_numbered_names_figures_formulas_and_summaries(tab, address):
    tab.open(address)
    assert search(tab, "Lemma 2") == ["lemma-2"]
    assert search(tab, "1.33333") == ["log-chain"]
    assert search(tab, "ZETA(") == ["hard"]
    assert search(tab, "second draft") == []
    assert tab.run("[$('.summary').checkVisibility(), $('#matches').value]") == [True, "0 of 38 shown, and 1 summary"]


def test_the_graph_opens_on_the_broken_step_and_outlasts_a_filter(tab, address):
    tab.open(address, 390)
    tab.run("$('[data-filter=unknown]').click()")
    names = "$$('.node .id').filter((id) => id.checkVisibility() && id.getBoundingClientRect().right < 390)"
    assert tab.run(f"{names}.map((id) => id.textContent)") == ["log-chain", "tail-bound", "main-theorem", "w", "v"]
    assert "Lemma 3" in tab.run("$$('.node .title').map((title) => title.textContent)")


def test_nothing_is_cut_or_broken_on_a_telephone(tab, address):
    tab.open(address, 390)
    assert tab.run("$$('.formula').filter((it) => it.scrollWidth > it.clientWidth + 1).map((it) => it.title)") == []
    assert tab.run("$$('article').filter((it) => it.scrollWidth > 390).map((it) => it.id)") == []
    assert tab.run("['w', 'v'].map((id) => $(`#claim-${id} .show math`).checkVisibility())") == [True, False]
    lines = "$$('.unbroken').map((number) => new Set([...number.getClientRects()].map((box) => box.top)).size)"
    assert set(tab.run(lines)) == {1}
    sizes = "$$('.plot').map((plot) => parseFloat(getComputedStyle(plot).fontSize) * plot.getScreenCTM().a)"
    assert min(tab.run(sizes)) >= 11


def test_dollars_in_a_title_are_typeset(tab, address):
    tab.open(address)
    assert tab.run("[$('#claim-lemma-1 h3').textContent.includes('$'), $$('#claim-lemma-1 h3 msup').length]") == [0, 1]
