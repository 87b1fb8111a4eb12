"""A sweep is one claim for each point, and a table with plots in the reports."""

from fractions import Fraction

import pytest

from lemmacheck.reports.document import build_document
from lemmacheck.reports.pdf import render_pdf
from lemmacheck.verify import Claim, InputError, check
from lemmacheck.verify.run.replaying import replay


def test_each_point_gets_its_own_verdict(tmp_path):
    grid = Claim("grid", show="n^2 <= c*2^n", sweep={"n": "1..5", "c": [1, "1.5"]})
    record = check([grid, Claim("user", show="1 < 2", uses="grid")], jobs=1)
    assert [result.id for result in record.claims if not result.passed] == ["grid[n=3,c=1]"]
    assert record.claims[-1].gaps == ["grid[n=3,c=1]"]
    assert [problem for _, problem, _ in replay(record, tmp_path, 60) if problem] == []
    (sweep,) = build_document(record, str, longest_text=1000).sweeps
    assert [curve.caption for curve in sweep.curves] == ["Held fixed: c = 1.", "Held fixed: c = 1.5."]
    assert ["failing point" in curve.svg for curve in sweep.curves] == [True, False]
    values, figures = sweep.rows[4].values, sweep.rows[4].row.figures
    assert (values, figures.claimed.value, figures.measured.value) == (["3", "1"], "8", "9")
    assert render_pdf(record).startswith(b"%PDF")


def test_code_gets_the_point():
    claim = Claim("c", show="err <= 1/4", computed={"err": lambda width: Fraction(1, width)}, sweep={"width": [2, 8]})
    assert [result.verdict for result in check(claim, jobs=1).claims] == ["refuted", "proved"]


@pytest.mark.parametrize(
    ("sweep", "phrase"),
    [
        ({"m": [1]}, "no variable m"),
        ({"n": []}, "no value"),
        ({"n": "5..1"}, "no value"),
        ({"n": ["k"]}, "k has no value"),
        ({"n": "1..999999999999"}, "more than 10,000"),
        ({"n": [0.1]}, "in quotes"),
    ],
)
def test_mistakes(sweep, phrase):
    with pytest.raises(InputError, match=phrase):
        check(Claim("c", show="n > 0", sweep=sweep))
