"""Claims files: what they can say, and that each mistake is shown where it stands."""

import pytest

from lemmacheck.verify import InputError, check, load
from lemmacheck.verify.run.sources import from_file

NOTES = """title = "Notes é"

[define]
"g(x)" = "h(x) + 1"
"h(x)" = "x^2"

[claims."lemma.1"]
given = "δ > 0.5"
show = "g(x)*δ >= x"
tags = "easy"
tolerance = "5%"

[claims.printed]
show = "x^2 > 0.25"
expect = "refuted"
weight = "proof"
witness = { x = 0.1 }
timeout = 10
sweep = {}
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), str.rstrip])
def test_a_file_as_editors_save_it(tmp_path, saved):
    (path := tmp_path / "notes.toml").write_bytes(saved(NOTES).encode())
    record = check(path, jobs=1)
    assert [(r.id, r.verdict, r.line) for r in record.claims] == [("lemma.1", "proved", 7), ("printed", "refuted", 13)]
    assert (record.origins[0].title, record.claims[0].tags, record.claims[0].tolerance) == ("Notes é", ["easy"], 0.05)
    assert [claim.weight for claim in record.claims] == [None, "proof"]
    assert load(path).claims[1].witness == {"x": "0.1"}


@pytest.mark.parametrize(
    ("text", "place", "phrase"),
    [
        ('[claims.a]\nshow = "x > sqr(2)"', "2:13", "did you mean sqrt"),
        (
            '[claims.a]\nshow = "x > 0"\n[claims.b]\nshow = "x > 0"\ngiven = [\n "x > 1",\n "x >* 1"]',
            "7:6",
            "unexpected",
        ),
        ("[claims.a]\nshow = '$x \\le \\foo$'", "2:16", "not read"),
        ('[claims.a]\nshow = "$x \\\\le \\\\foo$"', "2:17", "not read"),
        ('[claims.a]\nshow = "$x \\le 1$"', "2:14", "single quotes"),
        pytest.param(f'[claims.a]\nshow = "x > 0"\ntimeout = {"9" * 400}', "3:1", "positive", id="huge time-out"),
        pytest.param(f'[claims.a]\nshow = "C > 0"\nconstant.C = 0x{"f" * 5000}', "3:14", "too long", id="huge hex"),
        ('[claims.a]\nshow = "$δ < \\frac12$"', "2:14", "control character"),
        ('[claims.a]\nshwo = "x > 0"', "2:1", "did you mean show"),
        ('show = "x > 0"', "1:1", r"under a line such as \[claims"),
        ('[claims.lemma.1]\nshow = "x > 0"', "1:15", "needs quotes"),
        ('[claims.a]\ntitle = "t"', "1:9", "nothing to show"),
        ("[claims.a]\nshow = 3", "2:1", "in quotes"),
        ("[claims.a]\nshow = “x > 0”", "2:8", "straight quotes"),
        ('[claims.a]\nshow =\u00a0"x > 0"', "2:7", "no-break space"),
        ('[claims.a]\nshow = "x > 0"\nexpect = "REFUTED"', "3:1", "did you mean refuted"),
        ('[claims.a]\nshow = "x > 0"\nweight = "grave"', "3:1", "choose from: misprint, ours"),
        ('[claims.a]\nshow = "x > 0"\ntimeout = 0', "3:1", "positive"),
        ('[claims.a]\nshow = "x > 0"\ntolerance = -1', "3:1", "0 or more"),
        ('[claims.a]\nshow = "x > 0"\nuses = ["b"]', "3:1", "no other claim"),
        ('[claims.a]\nshow = "x > 0"\nwitness = { y = "1" }', "3:13", "no variable y"),
        ('[claims.a]\nshow = "1 > 0"\nuses = "b"\n[claims.b]\nshow = "1 > 0"\nuses = "a"', "3:1", "one another"),
        ('[claims.a]\nshow = "x > 0"\n[claims.a]', "3:10", "id of its own"),
        ('[define]\n"f(x)" = "f(x)"\n[claims.a]\nshow = "1 > 0"', "2:1", "one another"),
        ('[define]\n"sin(x)" = "x"\n[claims.a]\nshow = "1 > 0"', "2:2", "built-in"),
    ],
)
def test_a_mistake_has_its_line_and_column(tmp_path, text, place, phrase):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=phrase) as refusal:
        from_file(path)
    heading, _, caret, *_ = str(refusal.value).split("\n")
    assert heading.startswith(f"{path}:{place}: ")
    assert caret == " " * (3 + int(place.partition(":")[2])) + "^"


@pytest.mark.parametrize(
    ("name", "content", "phrase"),
    [
        ("c.toml", b"", "no claim"),
        ("c.toml", NOTES.encode("utf-16"), "not UTF-8"),
        ("c.toml", None, "No such file"),
        ("syntax_slip.py", b"\n\ndef", "syntax_slip.py:3: SyntaxError"),
        ("early_exit.py", b"\nraise SystemExit(0)", "early_exit.py:2: SystemExit"),
    ],
)
def test_a_file_that_cannot_be_read(tmp_path, name, content, phrase):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=phrase):
        from_file(tmp_path / name)
