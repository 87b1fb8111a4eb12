"""The two grammars and the .tex reader on random text. FUZZ_ROUNDS=200 runs 200 times as many cases."""

import os
import re
from fractions import Fraction
from random import Random

import oracle
import pytest
from spellings import POINT, NoValue, Speller, value_of

from lemmacheck.verify import Claim, InputError, Paper
from lemmacheck.verify.run.sources import from_file
from lemmacheck.verify.trusted.claims.parse import read_paper
from lemmacheck.verify.trusted.syntax.grammar import FormulaError
from lemmacheck.verify.trusted.syntax.reading import parse_condition, parse_term
from lemmacheck.verify.trusted.written.lowering import meaning
from lemmacheck.verify.trusted.written.printing import to_latex, to_text

each_round = pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "1"))))
AT = {name: Fraction(*value) for name, value in POINT.items()}
PAPER = {"define": {"g(t)": "t^2", "h": "3"}, "functions": {"u": []}}
GIVENS = ["v in R^2", "X ~ normal(0, 1)", "B ~ bernoulli(p)"]
PLAIN = """x y n 2 0 .5 1e3 e pi oo + - * / ^ ** ( ) ( ) [ ] | | , < <= == != = and or not in implies ~ ! ² ⁿ ⁻ ₁ ᵢ √
⌊ ⌋ ' Z R R^2 sin( max( sum( diff( integral( rootof( piecewise( root( norm( dot( vector( E[ P[ v v[ X tX B g( u( h
normal( δ _ \\ { } $ ∞ ½ ٣ \x00 \ud800 ℓ ª"""
LATEX = r"""x y d k n e 1 2 0 . + - * / ^ _ ( ) [ ] { } { } | \| , < \le = := ! ' & \\ \, \quad ~ $ \frac \over
\choose \sqrt \binom \sum_{k=1}^n \sum \prod \int_0^1 \int dx \mathrm{d} {\rm\ d} \partial \sin \log \log_ \cot \max
\left \right \big \lfloor \rfloor \langle \rangle \{ \} \in \notin \mathbb{Z} \mathbb{R} \mathbb{E} \Pr \sim
\mathcal{N} \dots \infty \begin{cases} \end{cases} \text{if} \text{otherwise} \text{} \operatorname{erf} \hat \mathbf
\Gamma \Delta \land \lnot \implies v X g u h ² ٣ ǅ"""
TEX = r"""\[ \] $ $$ { } [ ] % # #1 & \\ \def \gdef \let \global \newcommand \renewcommand \newenvironment \a \b
\iffalse \iftrue \else \fi \newif \begin \end {align} {equation} {verbatim} {document} \verb \input \usepackage \title
\label{a} \tag \text{by} \text{for} \forall \hspace{1em} \intertext \frac \sqrt \ensuremath \DeclareMathOperator
\endinput ; = , lemmacheck: given define function sweep constant witness exists uses timeout tolerance id check 1..3 x
1 \le * @ ٣"""


def terms(random, count, depth=4):
    speller = Speller(random)
    while count:
        term = speller.term(random.randint(1, depth))
        try:
            yield term, value_of(term)
            count -= 1
        except NoValue:
            continue


def agrees(tree, value):
    try:
        found = oracle.value(meaning(tree), AT)
    except oracle.Unclear:
        return True
    return found is not None and abs(oracle.real(found) - value) <= 1e-12 * (1 + abs(value))


def document(random, latex):
    """With a part of the formula behind a command, and the formula broken across rows."""
    preamble = random.choice([r"\newcommand{\de}{\delta}", r"\let\de\delta", r"\def\de{y}{}\def\de{\delta}"])
    preamble += r"\newcommand{\fr}[2]{\frac{#1}{#2}}\DeclareMathOperator{\erf}{erf}"
    for written, command in ((r"\delta", r"\de"), (r"\tfrac", r"\fr"), (r"\operatorname{erf}", r"\erf ")):
        latex = latex.replace(written, command)
    display = random.choice(
        [
            r"\[ # \le z. \]",
            "\\begin{equation}\\label{a}\n# % a remark\n\\le z, \\tag{1}\n\\end{equation}",
            "\\begin{align*}\n& # \\\\\n&\\qquad \\le z && \\text{by Lemma 2}\n\\end{align*}",
        ]
    )
    return f"{preamble}\nSome $x$ prose.\n% lemmacheck: given z > 0; x, y, n, \\de, x_1 \\in \\mathbb{{R}}\n" + (
        display.replace("#", latex)
    )


@each_round
def test_each_spelling_has_the_value_or_is_refused(seed, tmp_path):
    random, path, refusals = Random(seed), tmp_path / "paper.tex", {"plain": 0, "latex": 0, "tex": 0}
    for term, value in terms(random, 250):
        path.write_text(document(random, term.latex.text), encoding="utf-8")
        readers = {
            "plain": lambda: parse_term(term.plain.text),  # noqa: B023
            "latex": lambda: parse_term(f"${term.latex.text}$"),  # noqa: B023
            "tex": lambda: from_file(path).tasks[0].show.args[0],
        }
        for kind, read in readers.items():
            try:
                tree = read()
            except (FormulaError, InputError):
                refusals[kind] += 1
                continue
            assert agrees(tree, value), (kind, term.plain.text, term.latex.text)
            if kind == "plain":
                assert agrees(parse_term(to_text(tree)), value), term.plain.text
                assert agrees(parse_term(to_text(meaning(tree))), value), term.plain.text
    # The speller writes 1/2 x and \sin x y as freely as people do.
    assert refusals["plain"] <= 10 and refusals["latex"] <= 40 and refusals["tex"] <= 50, refusals


@each_round
def test_a_long_formula_that_repeats_itself(seed):
    random = Random(seed)
    pool = [term.plain.text for term, _ in terms(random, 60) if term.plain.text.isascii() and " " in term.plain.text]
    pool = [text for text in pool if not re.search(r"[\w)] [\w(\\]", text)]
    for _ in range(6):
        pool.append(
            random.choice(["({})*({})", "max(({}), -({}))", "sum(({}), q, ({}), 2)"]).format(*random.sample(pool, 2))
        )
    parts = [f"({random.choice(pool[-12:])})" for _ in range(80)]
    assert parse_term(" + ".join(parts)).args == tuple(map(parse_term, parts))


def mangled(random, text, words):
    """Soup, or a sound text with a few slips."""
    if random.random() < 0.3:
        return random.choice(["", " "]).join(random.choices(words.split(), k=random.randint(1, 8)))
    pieces = re.findall(r"\\?[A-Za-z]+|.", text, re.DOTALL)
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(pieces) + 1)
        pieces[at : at + random.choice([0, 1, 1, 2])] = random.choice([[], [random.choice(words.split()), " "]])
    return "".join(pieces)


def assert_is_placed(error):
    assert error.message and error.location and str(error)
    assert error.text is None or 0 <= error.position <= len(error.text)


@each_round
@pytest.mark.parametrize("latex", [False, True], ids=["plain", "latex"])
def test_any_formula_is_read_or_refused_at_a_place(seed, latex):
    random, read = Random(seed), 0
    for term, _ in terms(random, 600, depth=2):
        text = (
            f"${mangled(random, term.latex.text + ' < 1', LATEX)}$"
            if latex
            else mangled(random, term.plain.text + " < 1", PLAIN)
        )
        try:
            (task,) = read_paper(Paper([Claim("c", show=text, given=GIVENS)], **PAPER))
        except InputError as error:
            assert_is_placed(error)
            continue
        read += 1
        printed = to_text(task.show)
        assert to_latex(task.show) and (not task.is_scalar or meaning(task.show))
        assert to_text(parse_condition(printed, task.scope)) == printed, text
    assert read > 30


@each_round
def test_any_document_is_read_or_refused_at_a_place(seed, tmp_path):
    random, path, read = Random(seed), tmp_path / "paper.tex", 0
    for term, _ in terms(random, 500, depth=1):
        path.write_text(mangled(random, document(random, term.latex.text), TEX), encoding="utf-8")
        try:
            read += len(from_file(path).tasks)
        except InputError as error:
            assert "paper.tex" in str(error)
            assert error.text is None or 0 <= error.position <= len(error.text)
    assert read > 30
