from fractions import Fraction

import pytest

from lemmacheck.numerics.templates.sample import SampleError
from lemmacheck.verify.spreadsheets.numerals import number
from lemmacheck.verify.spreadsheets.samples import AmbiguousMark, SheetLayout, TextColumn, load_sample, read_sample

INPUTS = ((Fraction(1, 10), 2), (Fraction(-5, 4), 1200))
LABELS = (1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,y\n0.1,2,1\n-1.25,1200,0\n",
        "0.1,2,1\r\n-1.25,1200,0",
        "a,b,y\r0.1,2,1\r-1.25,1200,0\r",
        "sep=;\na;b;y\n0,1;2;1\n-1,25;1.200;0\n",
        "a\tb\ty\n0,1\t2\tTRUE\n−1,25\t1\xa0200\tFALSE\n",
        '"a","b","y"\n"0.1", "2", "1"\n(1.25),"1,200",0\n',
        "Run 7,,\nExported,2024,\n\na,b,y\n10%,2.0,1\n,,\n-5/4,1.2E+03,0\n\nSource: the lab\n",
        ",a,b,y,,\n0,0.1,2,1,,\n1,-1.25,1200,0,,\n",
        ",,\n,0.1,2,1\n,-1.25,1200,0\n",
        "# a b y\n.1  2  1\n-1.25 1200 0\n",
        "a,b,y\nm,kg,class\n0.1,2,1\na,b,y\n-1.25,1200,0\n0.10,2,1\n",
    ],
)
def test_every_spelling_gives_the_same_sample(text):
    sample = read_sample(text)
    assert (sample.inputs, sample.labels) == (INPUTS, LABELS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no row holds numbers"),
        ("a,b,y\n", "no row holds numbers"),
        ("1\n0\n", "no row holds numbers"),
        ("a,y\n1,0\n\n2,1\n1.0,1\n", "rows 2 and 5 have equal inputs"),
        ("a,b,y\n1,,0\n1,1,1\n", "row 2, column b: the value is missing"),
        ("a,b,y\n1,1,1\n0\n", "row 3, column b: the value is missing"),
        ("a,b,y\n1,1,1\n0;1;1\n0,0,0\n", "row 3, column a: '0;1;1' is not a number"),
        ('a,y\n1,1\n"note\n0,0\n', "row 3, column a"),
        ("a,y\n1,1\n0,0\nTRUE;FALSE\n", "row 4, column a"),
        ("1,O,1\n0,0,0\n1,1,0\n", "row 1, column x2: 'O' is not a number"),
        ("O,1\n0,0\n1,1\n", "row 1, column x1: 'O' is not a number"),
        ("a,y\n#N/A,1\n0,0\n", "row 2, column a: '#N/A' is not a number"),
        ("a,y\n1,1\n0,0\nTotal,1\n", "row 4, column a: 'Total'"),
        ("a,y\n1,1\n0,5,0\n", "row 3: '0' stands in column 3, which has no name"),
        ("a,a,y\n1,1,1\n", "two columns are named 'a'"),
        ("a;y\n1,5;1\n2.5;0\n", "the decimal marks differ"),
        ("a,y\n1e999999999,1\n1,1\n", "is not a number"),
        ("a\0,\0y\0", "zero bytes"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(text, message):
    with pytest.raises(SampleError, match=message):
        read_sample(text)


@pytest.mark.parametrize(("cell", "point", "comma"), [("1,250", 1250, Fraction(5, 4)), ("1.250", Fraction(5, 4), 1250)])
def test_an_ambiguous_number_needs_the_decimal_mark(cell, point, comma):
    text = f"a;y\n{cell};1\n"
    with pytest.raises(AmbiguousMark, match="row 2"):
        read_sample(text)
    assert [read_sample(text, SheetLayout(mark)).inputs for mark in ".,"] == [((point,),), ((comma,),)]


def test_columns_are_chosen_by_name():
    text = "y,a,b,note\n1,0.1,2,fine\n0,-1.25,1200,\n"
    with pytest.raises(TextColumn, match="note"):
        read_sample(text)
    sample = read_sample(text, SheetLayout(label="y", ignored=["note"]))
    assert (sample.inputs, sample.labels, sample.names) == (INPUTS, LABELS, ("a", "b", "y"))
    with pytest.raises(SampleError, match="no column 'z'"):
        read_sample(text, SheetLayout(label="z"))


def test_decimals_are_exact():
    assert number("0.30000000000000000001", ".") == Fraction(3, 10) + Fraction(1, 10**20)
    assert [number(cell, ".") for cell in ("1/0", "nan", "inf", "1,23", "-", ".", "1_0", "2²")] == [None] * 8


def test_files_are_utf8(tmp_path):
    path = tmp_path / "sample.csv"
    path.write_text("1,0\n0,1\n", encoding="utf-8-sig")
    assert load_sample(path).labels == (0, 1)
    path.write_text("1,0\n0,1\n", encoding="utf-16")
    with pytest.raises(SampleError, match="UTF-8"):
        load_sample(path)
