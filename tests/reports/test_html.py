import re
from html.parser import HTMLParser

import pytest
from msgspec.structs import replace

from lemmacheck.reports.html import render_html
from lemmacheck.reports.record import ClaimResult, Record


class Page(HTMLParser):
    def __init__(self, record):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(render_html(record))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def test_the_page_is_self_contained_and_its_links_resolve(sample):
    page = Page(sample)
    assert page.values("src") == []
    assert {"#claim-repaired", "#dependencies"} <= set(page.values("href")) <= {f"#{id}" for id in page.values("id")}
    assert not re.search(r"url\(|@import", page.text)


def test_a_claim_shows_its_figures_and_its_grounds(sample):
    card = re.search(r'id="claim-gelu-lipschitz".*?</article>', render_html(sample), re.DOTALL)[0]
    figures = ["1.13", "1.1289", "0.99903", "sampled", "[1.128904145, 1.128904146]"]
    assert re.findall("<b>(.*?)</b>", card)[:6] == [*figures[:4], "1.13", figures[4]]
    for part in ("<mfrac>", "<svg", "Split x at 0.", "taken on faith", "Arb ball arithmetic", "-k gelu-lipschitz"):
        assert part in card


def test_users_text_stays_text(hostile):
    page = Page(hostile)
    assert page.tags.count("script") == 1
    assert "Notes on smooth activations<script>alert(1)</script> ]]> &amp;" in page.text
    assert page.text.replace("\n", "").isprintable()


def test_ids_that_look_alike_get_distinct_anchors():
    claims = [ClaimResult(id=name, verdict="proved", seconds=0) for name in ("a b", "a-b", "a-b", "α", "β", "search")]
    ids = Page(Record(claims=claims)).values("id")
    assert len(ids) == len(set(ids))


def test_a_huge_formula_is_kept_as_text(stating):
    formula = "x + " * 100_000 + "1"
    page = Page(stating((formula, formula)))
    assert formula in page.text
    assert "math" not in page.tags


def test_an_empty_record_does_not_read_as_a_pass():
    assert "Nothing was checked." in Page(Record(claims=[])).text


def test_a_run_with_findings_does_not_open_in_green(by_id):
    true, false = (
        Page(Record(claims=[by_id["repaired"]])),
        Page(Record(claims=[by_id["as-printed"], by_id["repaired"]])),
    )
    assert ("gate good" in true.values("class"), "gate good" in false.values("class")) == (True, False)
    assert "Of 2 claims: 1 refuted and 1 proved." in false.text


def test_a_long_argument_and_a_long_step_can_be_opened(by_id):
    steps = ["First:", *(f"  inner {k}" for k in range(20)), "So " + "x + " * 300 + "END"]
    page = Page(Record(claims=[replace(by_id["repaired"], argument=steps)]))
    assert (page.tags.count("details"), page.values("open")) == (2, [])
    assert all(step.strip() in page.text for step in steps)


@pytest.mark.parametrize(
    ("title", "typeset", "kept"),
    [("Bound on $x^2$", 1, "Bound on "), ("From $5 to $10", 0, "$5 to $10"), (r"$\foo{<b>}$", 0, r"\foo{<b>}")],
)
def test_a_title_has_its_formulas_typeset_and_the_rest_kept(title, typeset, kept):
    page = Page(Record(claims=[ClaimResult(id="a", verdict="proved", seconds=0, title=title)]))
    assert (bool(page.tags.count("math")), kept in page.text) == (typeset, True)
