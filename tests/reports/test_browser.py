"""The HTML report and the notebook's fragment, used in headless Chromium."""

import browsers
import pytest
from msgspec.structs import replace

from lemmacheck.reports.html import render_html
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.reports.record import Baseline, Change

MARKUP = '<img src=x onerror="document.title=1"> #panic("x") $'


@pytest.fixture(scope="module")
def browser():
    with browsers.chromium() as launched:
        yield launched


@pytest.fixture
def opened(browser):
    context, problems = browser.new_context(offline=True), []

    def open_page(html):
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: problems.append(request.url))
        page.set_content(html)
        return page

    yield open_page
    context.close()
    assert problems == []


@pytest.fixture
def changed(sample):
    last = sample.claims[-1]
    changes = [
        Change(id=last.id, origin=last.origin, kind="weaker", detail=MARKUP),
        Change(id=MARKUP, kind="vanished", detail="it was proved"),
    ]
    points = [replace(sample.claims[0], id=f"s{k}", sweep=MARKUP, swept={MARKUP: str(k)}) for k in range(3)]
    return replace(sample, baseline=Baseline(changes=changes), claims=[*points, *sample.claims])


def shown(page):
    return page.locator(".claim:visible").count()


def test_search_filters_and_links(opened, sample):
    page = opened(render_html(sample))
    page.click("[data-filter=refuted]")
    assert shown(page) == sum(claim.verdict == "refuted" for claim in sample.claims)
    page.fill("#search", "no claim says this")
    assert shown(page) == 0
    page.fill("#search", "")
    page.locator(".claim:visible .repair a").first.click()
    assert "repaired" in page.wait_for_selector("#claim-repaired:target").inner_text()
    assert page.evaluate(
        "[...document.querySelectorAll('a[href]')].every(a => document.getElementById(a.getAttribute('href').slice(1)))"
    )


def test_changes_and_sweeps_are_shown_as_text(opened, changed):
    page = opened(render_html(changed))
    assert page.inner_text(".gate") == "2 claims failed against the baseline."
    assert page.inner_text("#changes").count(MARKUP) == 2
    assert (page.locator("#sweeps tr[data-claim]").count(), page.locator("img").count()) == (3, 0)
    page.click("#changes a")
    assert changed.claims[-1].id in page.inner_text(".claim:target")
    assert render_pdf(changed).startswith(b"%PDF")


def test_dark_mode_and_print(opened, sample):
    page = opened(render_html(sample))

    def background():
        return page.evaluate("getComputedStyle(document.documentElement).backgroundColor")

    light = background()
    page.emulate_media(color_scheme="dark")
    assert background() != light
    page.click("#theme")
    assert background() == light
    page.emulate_media(media="print")
    assert not page.is_visible("#search")


def test_a_wide_formula_keeps_its_ends_in_print(opened, stating):
    terms = [" + ".join(f"x_{{{k}}}" for k in range(count)) for count in (22, 60)]
    page = opened(render_html(stating(*(("text", rf"\frac{{1}}{{{each}}}") for each in terms))))
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins
    assert page.evaluate("[...document.querySelectorAll('.formula')].every(it => it.scrollWidth <= it.clientWidth + 1)")
    assert page.locator(".show math:visible").count() == 1


def test_a_thousand_claims_on_a_narrow_screen(opened, sample):
    claims = [replace(sample.claims[k % len(sample.claims)], id=f"n{k}x") for k in range(1000)]
    page = opened(render_html(replace(sample, claims=claims)))
    page.set_viewport_size({"width": 400, "height": 800})
    page.fill("#search", "n777x")
    assert page.inner_text("#matches") == "1 of 1000 shown"
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert not page.is_visible("#claim-n777x dl")
    page.click("#summary a:visible")
    assert page.wait_for_selector("#claim-n777x:target dl")


def test_the_notebook_fragment_styles_only_itself(opened, changed):
    probe = "<h3 id=host>Host</h3><span class=badge id=other>x</span>"
    styles = "['host', 'other'].map(id => getComputedStyle(document.getElementById(id))).map(s => [s.font, s.padding])"
    page = opened(probe + changed._repr_html_())
    assert page.evaluate(styles) == opened(probe).evaluate(styles)
    assert page.locator(".lemmacheck .badge").first.evaluate("badge => getComputedStyle(badge).color") != "rgb(0, 0, 0)"
    assert page.locator(".lemmacheck math").first.bounding_box()["width"] > 0
