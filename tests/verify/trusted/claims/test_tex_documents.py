"""Documents as people write them: includes, encodings, wrappers, reasons, and several mistakes at once."""

import pytest

from lemmacheck.verify import InputError, check
from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.syntax.reading import parse_condition
from lemmacheck.verify.trusted.written.plain import plain

ON = "% lemmacheck: check\n"
CLAIM = ON + "\\[ 1 < 2 \\label{inner} \\]\n"


@pytest.fixture
def written(tmp_path):
    def write(text, others=()):
        for name, content in {"paper.tex": text, **dict(others)}.items():
            (path := tmp_path / "paper" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "paper/paper.tex"

    return write


@pytest.mark.parametrize(
    ("source", "others"),
    [
        (r"\import{a/}{b}", {"a/b.tex": r"\input{c}", "a/c.tex": CLAIM}),
        (r"\subimport*{a}{b.tex}", {"a/b.tex": r"\subimport{d/}{c}", "a/d/c.tex": CLAIM}),
        (r"\InputIfFileExists{b}{}{}", {"b.tex": CLAIM}),
        (r"\subfile{a/b}", {"a/b.tex": r"\begin{document}\input{c}\end{document}", "a/c.tex": CLAIM}),
        (r"\def\root{a}\include{\root/b}", {"a/b.tex": CLAIM}),
        (r"\newcommand{\load}[1]{\input{a/#1}}\newcommand{\part}[1]{\clearpage\load{#1}}\part{b}", {"a/b.tex": CLAIM}),
        (r"\newenvironment{app}[1]{\input{#1}}{}\begin{app}{b}\end{app}", {"b.tex": CLAIM}),
        (r"\let\load\input \load{b}", {"b.tex": CLAIM}),
    ],
)
def test_includes_are_followed(written, source, others):
    assert [task.claim.id for task in from_file(written(source, others)).tasks] == ["inner"]


@pytest.mark.parametrize(
    ("source", "phrase"),
    [
        (r"\import{a/}{b}", "there is no file"),
        (r"\input{\unknown/b}", "there is no file"),
        (r"\ifx ab\def\load{\input{b}}\else\def\load{\input{c}}\fi\load", "includes a file"),
        (r"\input{../outside}", "lies outside"),
        (r"\input{keys.env}", "is not a .tex"),
    ],
)
def test_an_include_that_is_not_followed_is_a_mistake(written, source, phrase):
    others = {"../outside.tex": ON + r"\[ \secret \]", "keys.env": ON + r"\[ \secret \]", "b.tex": "", "c.tex": ""}
    with pytest.raises(InputError, match=phrase) as refusal:
        from_file(written(CLAIM + source, others))
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "source", [r"\input{plot.tikz}", r"\begin{figure}\input{plot}\end{figure}", r"\InputIfFileExists{plot}{}{}"]
)
def test_a_file_that_cannot_matter_is_only_reported(written, caplog, source):
    assert "plot" in from_file(written(CLAIM + source)).origin.note
    assert "there is no file" in caplog.text


@pytest.mark.parametrize(("name", "codec"), [("latin1", "latin-1"), ("ansinew", "cp1252"), ("latin1", "utf-8")])
def test_a_declared_encoding(written, name, codec):
    main = "\\input{preamble}\n% lemmacheck: title Hölder\n\\[ 2 × 3 < 7 \\]".encode(codec)
    (task,) = from_file(written(main, {"preamble.tex": rf"\usepackage[{name}]{{inputenc}}"})).tasks
    assert (task.claim.title, plain(task.show)) == ("Hölder", plain(parse_condition("2*3 < 7")))


def test_an_undeclared_encoding_matters_only_where_it_is_read(written):
    assert from_file(written(("% Hölder\n" + CLAIM).encode("latin-1"))).tasks
    with pytest.raises(InputError, match=r"tex:2:\d+: the file is not UTF-8"):
        from_file(written((ON + r"\[ 2 × 3 < 7 \]").encode("latin-1")))


@pytest.mark.parametrize(
    ("preamble", "display", "text"),
    [
        (r"\def\be{\begin{equation}}\def\ee{\end{equation}}", r"\be x < y \ee", "x < y"),
        (r"\newcommand{\al}[1]{\begin{align}#1\end{align}}", r"\al{x &< y \\ &< z}", "x < y < z"),
        (r"\newenvironment{eq}{\[}{\]}", r"\begin{eq} x < y \end{eq}", "x < y"),
        (
            r"\newenvironment{eq}{\csname align*\endcsname}{\csname endalign*\endcsname}",
            r"\begin{eq}x<y\end{eq}",
            "x<y",
        ),
        (
            r"\NewEnviron{eq}{\begin{equation}\begin{split}\BODY\end{split}\end{equation}}",
            r"\begin{eq}x&<y\end{eq}",
            "x<y",
        ),
        ("", r"\begin{dmath*}[compact] x < y \hiderel{<} z \end{dmath*}", "x < y < z"),
        ("", r"\begin{IEEEeqnarray}{rCl} x &<& y \IEEEnonumber \\ &<& z \end{IEEEeqnarray}", "x < y < z"),
        (r"\def\q(#1,#2){\frac{#1}{#2}}", r"\[ \q(a+b,c) < 1 \]", "(a + b)/c < 1"),
        (r"\NewDocumentCommand\p{s O{2} m}{\IfBooleanT{#1}{-}#3^{#2}}", r"\[ \p*{x} < \p[3]y \]", "-x^2 < y^3"),
        (r"\DeclarePairedDelimiterX\dist[2]{\lvert}{\rvert}{#1-#2}", r"\[ \dist*{x}{y} < 1 \]", "|x - y| < 1"),
        (r"\DeclarePairedDelimiter\a||\let\o\a\def\a{\@ifstar{\o}{\o*}}", r"\[ \a{x} < \a*{y} \]", "|x| < |y|"),
        (r"\newcommand\f[2]{\frac{#1}{#2}}\newcommand\half{\f1}", r"\[ \half2 < 1 \]", "1/2 < 1"),
        (r"\renewcommand{\small}{\@setfontsize\small\@ixpt\@xpt}", r"\[ \small x < y \]", "x < y"),
        (r"\usepackage{physics}", r"\[ \abs{x} < \textcolor{red}{y} \]", "|x| < y"),
        (
            "",
            r"\[ \underbrace{x^2}_{\ge 0} + y \stackrel{\text{Jensen}}{\le} z \overset{\eqref{a}}{=} 1 \]",
            "x^2+y <= z == 1",
        ),
        ("", r"\begin{align} x &< y && \text{(Young)} \\ \intertext{so by \ref{a}} &< z \end{align}", "x < y < z"),
        ("", r"\begin{align} x &< y \\ \implies 2x &< 2y \end{align}", "x < y implies 2*x < 2*y"),
        (
            "",
            r"\[ y = \left\{\begin{array}{ll} 1 & \text{if $x>0$} \\ 0 & \text{else}\end{array}\right. \]",
            "y == piecewise(1, x > 0, 0)",
        ),
    ],
)
def test_reading(written, preamble, display, text):
    (task,) = from_file(written(f"{preamble}\n{ON}{display}")).tasks
    assert plain(task.show) is plain(parse_condition(text))


@pytest.mark.parametrize("mark", ["d", "?", "x > 0", r"\text{a.s.}"])
def test_a_mark_that_may_change_the_relation_is_refused(written, mark):
    with pytest.raises(InputError, match="may change the relation"):
        from_file(written(ON + rf"\[ x \overset{{{mark}}}{{=}} y \]"))


def test_directives_take_declarations_and_rows_take_ranges(written):
    source = r"""\newcommand{\R}{\mathbb{R}}
% lemmacheck: given x, y \in \R^2
\[ 2 x^\top y \le \|x\|^2 + \|y\|^2 \]
% lemmacheck: check
\[ 2^k \ge 2, \quad k = 1, \dots, n \]
% lemmacheck: check
\begin{align} t^2 &\ge t && \text{for $t \ge 1$} \end{align}
"""
    assert [result.verdict for result in check(written(source), jobs=1).claims] == ["proved"] * 3


def test_a_range_over_a_sequence_is_one_of_integers(written):
    (task,) = from_file(written("% lemmacheck: given a: Z -> R\n" + r"\[ a_k^2 \ge 0 \quad \forall k \ge 0 \]")).tasks
    assert parse_condition("k in Z") in map(plain, task.givens)


def test_all_mistakes_are_reported_at_once(written):
    lines = [r"\input{absent}", ON + r"\[ \foo > 0 \label{a} \]", "% lemmacheck: uses a\n" + r"\[ 1/2x > 0 \]"]
    lines += ["% lemmacheck: gievn x > 0\n" + r"\[ x > 0 \]", ON + r"\begin{align} a &= b & c &= d \end{align}"]
    with pytest.raises(InputError, match="5 mistakes") as refusal:
        from_file(written("\n".join(lines)))
    assert [error.at.line for error in refusal.value.errors] == [1, 3, 5, 6, 9]


def test_comments_for_the_audit_opt_nothing_in(written):
    comments = ["dismiss it holds; x is small", "dismiss", "read x as y", "read x as y; given x > 0"]
    (task,) = from_file(written("".join(f"% lemmacheck: {each}\n\\[ x > 0 \\]\n\n" for each in comments))).tasks
    assert task.claim.id == "paper:11"


def test_a_given_does_not_reach_past_its_paragraph(written):
    with pytest.raises(InputError, match="no display follows"):
        from_file(written("% lemmacheck: given x > 5\n\nProse.\n\n" + r"\begin{equation} x > 1 \end{equation}"))
