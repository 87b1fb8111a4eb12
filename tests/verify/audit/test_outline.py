"""An untouched document as links and prose, and its formulas on a guess."""

import pytest

from lemmacheck.verify.audit.outline.chains import chains_in
from lemmacheck.verify.audit.outline.reading import read_outline

DOCUMENT = r"""\newtheorem{thm}{Theorem}\newcommand{\al}[1]{\begin{align}#1\end{align}}\def\loop{\loop\loop}
\newcommand{\e}{\ensuremath{\eta}}\input{absent}
\begin{thm}[Descent]\label{thm:a} Let \e{} be small,
and \(\e \le 1/L\). \end{thm}
\begin{proof} \[ \loop \]
\al{a &\stackrel{(i)}{\le} b \label{eq:a} \\
  &\quad + P(c >
  0) \\
  &= d && \text{by \eqref{eq:b}}}
\[ \le f \]
\end{proof}
"""


def test_prose_between_rows_ends_a_row():
    first, second = chains_in(r"a &= b \intertext{and so} |a| &\le c")
    assert (first.links[0].right, second.links[0].left) == ("b", "|a|")


@pytest.mark.parametrize(("prose", "left"), [("which is", "b"), ("So $c$", "c"), ("with probability", "")])
def test_what_a_display_that_starts_with_a_relation_goes_on_from(tmp_path, prose, left):
    (tmp_path / "paper.tex").write_text(rf"\[ a \le b \] {prose} \[ \ge d \]")
    assert read_outline(tmp_path / "paper.tex").displays[1].chains[0].links[0].left == left


def test_a_whole_document(tmp_path):
    (tmp_path / "paper.tex").write_text(DOCUMENT)
    outline = read_outline(tmp_path / "paper.tex")
    (statement,) = [block for block in outline.blocks if block.within and block.within[0].kind == "theorem"]
    assert (statement.within[0].title, statement.within[0].label) == ("Descent", "thm:a")
    assert [(each.latex, each.line) for each in statement.formulas] == [(r"\eta", 3), (r"\eta \le 1/L", 4)]
    endless, chain, sequel = outline.displays
    assert "without end" in endless.problem and "no file" in outline.problems[0].message
    assert [link[:4] for link in chain.chains[0].links] == [
        ("a", "<=", "b + P(c > 0)", 6),
        ("b + P(c > 0)", "=", "d", 9),
    ]
    assert [(link.labels, link.references) for link in chain.chains[0].links] == [(("eq:a",), ()), ((), ("eq:b",))]
    assert (chain.within[0].name, sequel.chains[0].links[0].left) == ("proof", "d")


@pytest.mark.parametrize(
    ("latex", "chains"),
    [
        (r"a_i \le b, \quad i = 1, \dots, n", [(r"a_i \le b", (r"i = 1, \dots, n",), "")]),
        (r"a \le b \ \ \forall x, y > 0", [(r"a \le b", ("x, y > 0",), "")]),
        (r"a &= b & c &= d + 1", [("a = b", (), ""), ("c = d + 1", (), "")]),
        (r"a < b \implies c < d", [("a < b", (), ""), ("c < d", (), "implies")]),
        (r"a < b \text{ where } b = 2", [("a < b", (), ""), ("b = 2", (), "where")]),
    ],
)
def test_what_stands_beside_a_formula(latex, chains):
    assert [(chain.latex, chain.ranges, chain.follows) for chain in chains_in(latex)] == chains
