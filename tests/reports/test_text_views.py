"""The terminal, JUnit and Markdown views."""

import subprocess
import sys
from xml.etree.ElementTree import fromstring

from markdown_it import MarkdownIt

from lemmacheck.reports.junit import render_junit
from lemmacheck.reports.markdown import render_markdown
from lemmacheck.reports.record import ClaimResult, Record
from lemmacheck.reports.terminal import claim_lines, summary_line


def test_a_plain_pass_takes_one_line(by_id):
    assert claim_lines(by_id["repaired"], colour=False).split() == ["ok", "proved", "repaired", "42", "ms"]


def test_a_broken_chain_names_its_first_wrong_link(by_id):
    head, *below = claim_lines(by_id["log-chain"], colour=False).splitlines()
    assert head.startswith("FAIL refuted")
    assert head.endswith("ratio 1.33333 (certified), expected proved")
    assert below[0].strip() == "link 2 of 2 is refuted: x <= x^2 + 1/8"
    assert "witness: x = 1/2" in map(str.strip, below)


def test_detail_adds_the_argument_and_the_trust(by_id):
    brief, full = (claim_lines(by_id["gelu-lipschitz"], colour=False, detail=detail) for detail in (False, True))
    for text in ("Split x at 0.", "trusted: the lemmacheck kernel", "taken on faith: By the mean value"):
        assert text in full
        assert text not in brief


def test_the_summary_counts_verdicts_and_failures(sample):
    assert summary_line(sample, colour=False) == (
        "9 claims: 4 proved, 2 refuted, 1 ill-posed, 1 unknown, 1 assumed. 3 claims did not get the expected verdict."
    )
    assert "\x1b[31m3 claims" in summary_line(sample, colour=True)


def test_control_characters_never_reach_the_terminal(hostile):
    for claim in hostile.claims:
        lines = claim_lines(claim, colour=False, detail=True).split("\n")
        assert all(line.isprintable() for line in lines)
        assert all(line.startswith("  ") for line in lines[1:])


def test_the_terminal_view_loads_no_library():
    script = "import sys, lemmacheck.reports.terminal; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"msgspec", "jinja2", "rich", "typst"}.intersection(loaded)


def test_junit_fails_exactly_the_unexpected_verdicts(sample):
    sample.claims.append(ClaimResult(id="crash", verdict="error", seconds=1, reason="Out of memory."))
    root = fromstring(render_junit(sample))
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["10", "3", "1", "1"]
    assert [case.get("name") for case in root.iterfind("*/testcase[failure]")] == ["log-chain", "pole", "hard"]
    assert "witness: x = 1/2" in root.findtext("*/testcase/failure")


def test_junit_stays_well_formed(hostile):
    root = fromstring(render_junit(hostile).encode())
    assert root.find("*/testcase").get("name").startswith("gelu-lipschitz<script>alert(1)</script> ]]> &amp;")


def test_markdown_reports_repairs_and_indirect_gaps(sample):
    text = render_markdown(sample)
    assert "repaired by repaired (proved)" in text
    assert "**proved, with a gap**: main-theorem" in text
    assert text.index("### Findings") < text.index("| ≤ 1.13 | 1.1289 (the formula's) | ratio 0.99903 (sampled) |")


def test_markdown_keeps_users_text_as_text(hostile):
    page = MarkdownIt("commonmark").enable("table").render(render_markdown(hostile))
    assert "&lt;script&gt;alert(1)&lt;/script&gt; ]]&gt; &amp;amp;" in page
    assert "*bold* [a](b) | `c`" in page
    assert not any(tag in page for tag in ("<script", "<em", "<a ", "<code", "\x1b"))


def test_markdown_fits_a_job_summary():
    claims = [ClaimResult(id=f"c{n}", verdict="unknown", seconds=0, show="x" * 5000) for n in range(3000)]
    text = render_markdown(Record(claims=claims))
    assert len(text.encode()) < 2**20
    assert " more." in text


def test_a_finding_keeps_its_note_and_its_reduction_in_every_view(by_id):
    claim = by_id["as-printed"]
    claim.note, claim.reduction, claim.comparison.strict = "Off by one", "Take the first term", True
    record = Record(claims=[claim])
    for view in (claim_lines(claim, colour=False, detail=True), render_markdown(record), render_junit(record)):
        assert [view.count(phrase) for phrase in (claim.note, claim.reduction)] == [1, 1]
        assert "claimed below 1, the formula gives 1" in view


def test_an_unexpected_proof_is_not_green(by_id):
    by_id["repaired"].expect = "refuted"
    assert "\x1b[32m" not in claim_lines(by_id["repaired"], colour=True)
