"""Displays are read where they stand, with the document's own commands, or refused at their line."""

import pytest

from lemmacheck.reports.terminal import claim_lines, summary_line
from lemmacheck.verify import InputError, check
from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.lowering import meaning

ON = "% lemmacheck: check\n"


@pytest.fixture
def written(tmp_path):
    def write(text, **others):
        for name, content in others.items():
            (tmp_path / name.replace("_", ".")).write_text(content)
        (tmp_path / "paper.tex").write_bytes(text.encode())
        return tmp_path / "paper.tex"

    return write


def env(name, body):
    return f"{ON}\\begin{{{name}}}\n{body}\n\\end{{{name}}}\n"


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        (env("equation", r"\label{a} x \le y."), ["x <= y"]),
        (env("equation*", r"x \le y \,, \tag{$*$} % x > y"), ["x <= y"]),
        (ON + r"\[ x \le y; \]", ["x <= y"]),
        (ON + r"Hence $a$$b$ and $$ x \le y $$", ["x <= y"]),
        ("\\[\n% lemmacheck\n x \\le y \\]", ["x <= y"]),
        ("\ufeff" + env("equation", r"x \le y").replace("\n", "\r\n"), ["x <= y"]),
        (env("align", r"a &= b \\ &\le c \nonumber \\[2pt] &\quad + d, \\ &< f. \\"), ["a == b <= c + d < f"]),
        (env("align*", r"a &\le b, \\ c &\le d \\ -p &\le q"), ["a <= b", "c <= d", "-p <= q"]),
        (env("align", r"&a + b \\ &\quad - c \le d"), ["a + b - c <= d"]),
        (env("align", r"a \le{}& b \\ \le{}& c && \text{(by Lemma~2)}"), ["a <= b <= c"]),
        (
            env("align", r"a &= 2\left( b \right. \\ &\left. + c \right) \\ \intertext{and so} &\le d"),
            ["a == 2*(b + c) <= d"],
        ),
        (env("gather", r"a \le b \\ c \le d"), ["a <= b", "c <= d"]),
        (env("multline", r"a \le b \\ - c \le d \cdot \\ f"), ["a <= b - c <= d*f"]),
        (env("eqnarray", r"a &\le& b \\ &\le& c"), ["a <= b <= c"]),
        (env("equation", r"\begin{split} a &\le b \\ &\le c \end{split}"), ["a <= b <= c"]),
        (
            env("align", r"y &= \begin{cases} 1 & \text{if } x > 0 \\ 0 & \text{otherwise.} \end{cases}"),
            ["y == piecewise(1, x > 0, 0)"],
        ),
        (r"\newcommand{\s}{a+b}" + ON + r"\[ 2\s \le \frac\s2 \]", ["2*a + b <= (a + b)/2"]),
        (r"\newcommand\p[2][2]{#2^{#1}}" + ON + r"\[ \p{x} \le \p[3] y \]", ["x^2 <= y^3"]),
        (r"\def\m#1#2{#1#2}\let\l\lambda" + ON + r"\[ \m\l x \le \l x\]", ["lambda*x <= lambda*x"]),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}" + ON + r"\[ \abs*{x} \le \abs[\big]{y} \]", ["|x| <= |y|"]),
        (r"\DeclareMathOperator*{\erf}{erf}" + ON + r"\[ \erf(x) \le 1 \]", ["erf(x) <= 1"]),
        (
            r"\newcommand{\c}{1}\providecommand{\c}{3}{\renewcommand{\c}{4}}"
            + (ON + r"\[ x \le \c \] \renewcommand{\c}{2}" + "\n" + ON + r"\[ x \le \c \]"),
            ["x <= 1", "x <= 2"],
        ),
        (r"\newcommand{\be}{\begin{equation}}" + ON + r"\[ x \le 1 \]", ["x <= 1"]),
        (r"\iffalse" + "\n" + ON + r"\[ 2 < 1 \] \ifx a b \fi \fi 5\% \verb|$$|" + ON + r"\[ 1 < 2 \]", ["1 < 2"]),
        (env("equation", "1 < 2") + env("comment", env("equation", "2 < 1"))[len(ON) :], ["1 < 2"]),
        ("% lemmacheck: define f(x) = x^2\n" + r"\[ f(y) := y \cdot y \]", ["y^2 == y*y"]),
        (
            "% lemmacheck: define f(x) = x^2\nText" + r"\[ a \]" + "% lemmacheck given x > 1\n" + r"\[ x > 0 \]",
            ["x > 0"],
        ),
        (r"\def\c{1}{\def\c{2}\gdef\b{3}}" + ON + r"\[ \c < \b \]", ["1 < 3"]),
        (r"\def\c{1}\begingroup\global\long\def\c{2}\endgroup" + ON + r"\[ x < \c \]", ["x < 2"]),
        (r"\def\c{1}\iffalse\def\c{2}\else\def\c{3}\fi\newif\ifa\def\c{4}" + ON + r"\[ x < \c \]", ["x < 4"]),
        (
            r"\def\s{a+b}\def\f{\frac}" + ON + r"\[ \nicefrac\s c < \sqrt\frac1\s \f12 \]",
            ["(a+b)/c < √(1/(a+b))*(1/2)"],
        ),
        (env("equation", "a <\nu + b\t\\cdot\nneg"), ["a < u + b*n*e*g"]),
        (env("align", r"a &\le b \\ &\hspace{2cm} - c \\ &\qquad\qquad - d"), ["a <= b - c - d"]),
        ("% % lemmacheck: check\n" + r"\[ 2 < 1 \]" + ON + r"\[ 1 < 2 \]", ["1 < 2"]),
        (
            "% lemmacheck: given x > 0\n" + r"\begin{gather} a < x \\ b < x \quad \text{for } x > 0 \end{gather}",
            ["a < x", "b < x"],
        ),
        (env("equation", "1 < 2") + r"\end{document}" + env("equation", "2 < 1"), ["1 < 2"]),
    ],
)
def test_reading(written, source, plain):
    tasks = from_file(written(source)).tasks
    assert [meaning(task.show) for task in tasks] == [meaning(parse_condition(text)) for text in plain]


@pytest.mark.parametrize(
    ("source", "line", "phrase"),
    [
        (env("align", "a &\\le b \\\\\n &\\le \\foo"), 4, "foo is not read"),
        (env("align", r"a &= b & -c &= d"), 3, "several columns"),
        (env("align", r"a &\le b && \text{if $x$ is large}"), 3, "several columns"),
        (env("gather", "a \\le b \\\\\n -c \\le d"), 4, "two ways"),
        (env("multline", "a \\le (b) \\\\\n (c)"), 4, "two ways"),
        (env("equation", r"\sin x \le x, \qquad x \ge 0"), 3, "two ways"),
        (env("equation", r"\sin x \le x \qquad (x \ge 0)"), 3, "two ways|wide space"),
        (env("equation", r"x \le 1 \quad \text{for large } x"), 3, "unexpected|wide space|two ways"),
        ("\n% lemmacheck: gievn x > 0\n\\[ x > 0 \\]", 2, "did you mean given"),
        ("% lemmacheck: given x >\n\\[ x > 0 \\]", 1, "ends too early"),
        ("% lemmacheck: expect true\n\\[ x > 0 \\]", 1, "not a verdict"),
        ("%\n% lemmacheck: uses eq:none\n\\[ x > 0 \\]", 2, "no other claim"),
        ("% lemmacheck: given xy > 0\n\\[ xy > 0 \\]", 1, r"x\*y"),
        (ON + "Text.\n\n\\[ x > 0 \\]", 1, "no display follows"),
        (ON + "\\begin{equation} x > 0", 2, "not closed"),
        ("\\def\\a{\\a\\a}\n" + ON + "\\[ \\a > 0 \\]", 3, "without end"),
        ("\\def\\be{\\begin{equation}}\n" + ON + "\\be x > 0", 3, "not closed"),
        ("\n\\input{absent}", 2, "there is no file"),
        (r"\ifx ab\newcommand\c{1}\else\newcommand\c{2}\fi" + ON + r"\[ \c > 1 \]", 2, "define it once"),
        (env("equation", r"\left. x^2 \right|_{x=1} = 1"), 3, "invisible bracket"),
        (env("equation", "R := 2x"), 3, "goes in `define`"),
        ("\\input{paper}", 1, "includes itself"),
        (env("align", "a &\\le b && \\text{for } x > 0 \\\\\n &\\le c"), 4, "after a range"),
        (env("align", "a &\\le x, \\\\\n b &\\le x \\quad \\text{for all } x > 0"), 4, "for this row or for all"),
        (env("equation", r"a \le b \text{ for } x > 0 \implies c > 0"), 3, "two ways"),
        (env("equation", r"a \le b \hspace{1cm} c \le d"), 3, "wide space"),
        (env("eqnarray", r"a \le b && x > 0"), 3, "several columns"),
        (env("flalign", r"&& a &\le b & x > 0"), 3, "several columns"),
        *(
            (preamble + ON + r"\[ \c > 1 \]", 2, "define it once")
            for preamble in (
                r"\iftrue\def\c{1}\else\def\c{2}\fi",
                r"\def\c{1}\newcommand{\set}[1]{\renewcommand{\c}{#1}}\set{3}",
                r"\newenvironment{wide}{\def\c{2}}{}\def\c{1}\begin{wide}",
                r"\def\c{1}\AtBeginDocument{\renewcommand{\c}{2}}",
                r"\def\c{1}\ifthenelse{1=1}{}{\def\c{2}}",
            )
        ),
        ("\\iffalse\n" + ON + r"\[ 2 < 1 \]", 1, "not closed"),
        ("% lemmacheck: given x > 0;\n%   y > 0\n\\[ xy > 0 \\]", 2, "looks like a directive"),
        (ON + "% given x > 0\n\\[ x > 0 \\]", 2, "looks like a directive"),
        ("% lemacheck: given x > 0\n" + ON + "\\[ x > 0 \\]", 1, "looks like a directive"),
    ],
)
def test_refusal(written, source, line, phrase):
    with pytest.raises(InputError, match=phrase) as refusal:
        from_file(written(source))
    assert f"paper.tex:{line}:" in str(refusal.value)


def test_a_package_leaves_the_documents_commands_alone(written):
    package = r"\def\step{\def\c{0}}\expandafter\let\csname ifa\endcsname\iffalse \ifx\a\b"
    source = "% lemmacheck check paper.tex\n" + r"\usepackage{venue}\def\c{1}\def\c{2}" + ON + r"\[ x < \c \]"
    (task,) = from_file(written(source, venue_sty=package)).tasks
    assert meaning(task.show) is meaning(parse_condition("x < 2"))


def test_the_caret_survives_expansion(written):
    with pytest.raises(InputError) as refusal:
        from_file(written("\\newcommand{\\eps}{\\varepsilon}\n" + ON + "\\[ \\eps + \\eps \\pm 1 > 0 \\]"))
    assert "paper.tex:3:16:" in str(refusal.value)


def test_a_document_with_nothing_opted_in(written):
    with pytest.raises(InputError, match="none of its 2 displays"):
        from_file(written(r"\[ a \] \begin{align} b \end{align}"))


def test_findings_point_to_the_wrong_link_in_an_included_file(written):
    part = "Text.\n% lemmacheck: given 0 < \\eps < 1\n\\begin{align}\n\\log(1+\\eps) &\\le \\eps \\label{eq:a} \\\\\n"
    part += "&\\le \\eps^2 \\\\\n&\\le 1.\n\\end{align}\n"
    path = written("\\usepackage{own}\\[ a \\]\n\\input{part}", part_tex=part, own_sty="\\def\\eps{\\varepsilon}")
    record = check(path, jobs=1)
    (result,) = record.claims
    assert (result.id, [link.verdict for link in result.links]) == ("eq:a", ["proved", "refuted", "proved"])
    assert "part.tex:5" in claim_lines(result, colour=False)
    assert "1 display not opted in" in summary_line(record, colour=False)


def test_directives(written):
    source = r"""
% lemmacheck: define r(x) = \sqrt{x}
% lemmacheck: function f: abs(f(u) - f(v)) <= abs(u - v)

% lemmacheck: given x > 0; constant C = 3/4; title Lemma 1; first part
\[ \log x \le C r(x) \label{log} \]
% lemmacheck: given n in Z; n >= n0
% lemmacheck: exists C, n0; id large
\[ 3n + 5 \le Cn \]
% lemmacheck: expect refuted; witness x = 2; tolerance 5%; timeout 9
\[ x^2 \ne 4 \]
% lemmacheck: given x \ge 0; uses log
\[ f(x) \le f(0) + x, \qquad x \ge 0. \]
% lemmacheck:
\[ \sin x \le x \quad \forall x \ge 0 \]
"""
    results = check(written(source), jobs=1).claims
    assert [(result.id, result.passed) for result in results] == [
        (key, True) for key in ("log", "large", "paper:11", "paper:13", "paper:15")
    ]
    assert (results[0].best.closed_form, results[0].title) == ("2/e", "Lemma 1; first part")
    assert (results[2].witness, results[2].tolerance) == ({"x": "2"}, 0.05)


def test_weight_is_a_directive_and_may_still_be_a_variable(written):
    (task,) = from_file(written("% lemmacheck: given x > 0; weight > 1; weight misprint\n\\[ x \\ge 0 \\]")).tasks
    assert (task.claim.weight, task.claim.given) == ("misprint", ["x > 0", "weight > 1"])
