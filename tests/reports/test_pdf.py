import re
import shutil
import subprocess

import pytest
from msgspec.structs import replace

from lemmacheck.reports import pdf as pdf_view
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.reports.record import Record

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")


def text_of(record, mode="-layout", **options):
    return subprocess.check_output(["pdftotext", mode, "-", "-"], input=render_pdf(record, **options)).decode()


def test_a_pdf_is_the_same_every_time(sample):
    pdf = render_pdf(sample)
    assert pdf.startswith(b"%PDF")
    assert pdf == render_pdf(sample)


@needs_poppler
def test_findings_come_first_and_pages_are_numbered(sample):
    text = text_of(sample)
    assert text.index("first wrong link") < text.index("Repaired by") < text.index("GELU is Lipschitz")
    assert re.search(r"gelu-lipschitz Lemma 3 +proved +≤ 1\.13 +1\.1289 † +0\.99903 +sampled +\d", text)
    assert re.search(r"Page 1 of \d", text)


@needs_poppler
def test_all_the_notation_is_typeset(notation, stating):
    text = text_of(stating(*(("FALLBACK", formula) for formula in notation)))
    assert "FALLBACK" not in text
    assert all(sign in text for sign in ("ℤ", "¬", "∫", "otherwise", "my_f"))


@needs_poppler
def test_a_long_call_is_typeset_across_lines(stating):
    terms = " + ".join(f"x_{{{k}}}" for k in range(40))
    assert "FALLBACK" not in text_of(stating(("FALLBACK", rf"\max\left({terms}, 1\right)")))


@needs_poppler
def test_a_formula_that_typst_rejects_costs_only_its_own_typesetting(stating):
    text = text_of(stating(("first", r"\pi > 3"), ("REJECTED", r"\frac{)}{2}"), ("third", r"\infty")))
    assert "REJECTED" in text
    assert "first" not in text
    assert "∞" in text


@needs_poppler
def test_nothing_runs_off_the_page(stating):
    terms = " + ".join(f"x_{{{k}}}" for k in range(120))
    huge = "x+" * 200_000 + "1"
    record = stating(("sum", terms), ("TOO-WIDE", rf"\frac{{1}}{{{terms}}}"), (huge, huge))
    record.claims[0].id = record.claims[0].title = record.claims[0].note = "w" * 300
    words = text_of(record, "-bbox")
    assert max(float(edge) for edge in re.findall(r'xMax="([\d.]+)"', words)) < 545  # the margin is at 538.6 points
    assert all(word in words for word in (">119<", "TOO-WIDE", "characters"))


@needs_poppler
def test_a_claim_taller_than_a_page_is_kept_whole(sample, by_id):
    by_id["hard"].note = by_id["hard"].reason = "\n".join(f"remark{number}." for number in range(200))
    text = text_of(sample)
    assert {text.count(f"remark{number}.") for number in range(200)} == {2, 3}


@needs_poppler
def test_a_large_report_sets_out_findings_and_lists_the_rest(sample, monkeypatch):
    monkeypatch.setattr(pdf_view, "_MOST_ENTRIES", 2)
    text = text_of(sample)
    assert "lists 7 that are not set out here" in text
    assert all(phrase in text for phrase in ("first wrong link", *(claim.id for claim in sample.claims)))
    assert "GELU is Lipschitz" not in text


@needs_poppler
def test_users_text_stays_text(hostile):
    assert '"#panic()"𝑥*bold*[a](b)|`c`@me\\\\x1b[2J' in "".join(text_of(hostile, "-raw").split())


@needs_poppler
def test_an_empty_record_does_not_read_as_a_pass():
    assert "Nothing was checked." in text_of(Record(claims=[]))


@needs_poppler
def test_the_first_page_says_what_was_found_and_only_the_full_report_sets_out_the_rest(sample, by_id):
    false = replace(
        by_id["as-printed"], reduction="Take one input.", note="The bound fails, since it drops a factor of two. Also."
    )
    weighed = [
        replace(false, id=weight, title=f"About {weight}", weight=weight) for weight in ("ours", "misprint", "result")
    ]
    sample.claims = [claim for claim in sample.claims if claim.passed] + weighed
    sample.claims += [replace(by_id["gelu-lipschitz"], id=f"copy{k}") for k in range(5)]
    first, *rest = text_of(sample, "-raw").split("\f")
    order = ("4 refuted", "Second draft.", "A stated result fails", "About result", "Misprints", "extensions: ours")
    assert [first.index(phrase) for phrase in order] == sorted(first.index(phrase) for phrase in order)
    assert (first.count("drops a factor of two."), first.count("Also.")) == (2, 0)
    assert [" ".join(rest).count(phrase) for phrase in ("Also.", "Take one input.", "GELU is Lipschitz")] == [3, 3, 0]
    assert text_of(sample, full=True).count("GELU is Lipschitz") == 6
