import json
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from lemmacheck.reports.html import render_html
from lemmacheck.reports.record import ClaimResult, Record

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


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


SESSION = """<script>
const seen = {}, showing = () => all(".claim").filter((card) => card.checkVisibility()).map((card) => card.id);
const type = (words) => { search.value = words; search.dispatchEvent(new Event("input")); };
type("ZETA("); seen.searched = showing(); type("");
document.querySelector("[data-filter=refuted]").click(); seen.filtered = showing();
document.querySelector(".finding [href='#claim-repaired']").click(); seen.followed = showing().length;
const background = () => getComputedStyle(document.documentElement).backgroundColor, before = background();
document.getElementById("theme").click(); seen.themed = background() !== before;
seen.overflows = document.documentElement.scrollWidth > innerWidth;
document.title = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_search_filters_links_and_theme_work_in_a_browser(sample, tmp_path):
    path = tmp_path / "report.html"
    path.write_text(render_html(sample) + SESSION, encoding="utf-8")
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    command = [CHROMIUM, *flags, f"--user-data-dir={tmp_path / 'profile'}", path.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert json.loads(re.search("<title>(.*?)</title>", dom)[1]) == {
        "searched": ["claim-hard"],
        "filtered": ["claim-as-printed", "claim-log-chain"],
        "followed": 9,
        "themed": True,
        "overflows": False,
    }
