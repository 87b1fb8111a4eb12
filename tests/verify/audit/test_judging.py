"""Steps of small papers get the right status. Each true step has a false twin."""

import pytest

from lemmacheck.verify.audit.context.gathering import steps_of
from lemmacheck.verify.audit.judging import cores
from lemmacheck.verify.audit.judging.judge import judge
from lemmacheck.verify.audit.outline.reading import read_outline

CLEARED = ("proved", "conditional")
PREAMBLE = r"\documentclass{article}\newtheorem{theorem}{Theorem}\newtheorem{lemma}{Lemma}\begin{document}"


@pytest.fixture
def posted(tmp_path):
    def read(body):
        (tmp_path / "paper.tex").write_text(f"{PREAMBLE}\n{body}\n\\end{{document}}\n")
        return steps_of(read_outline(tmp_path / "paper.tex"))

    return read


@pytest.fixture
def last(posted):
    return lambda body: judge(posted(body)[-1].situation, 3)


def proof(formula, lead=""):
    return rf"\begin{{proof}} {lead} We have \[ {formula} \] \end{{proof}}"


@pytest.mark.parametrize(
    ("lead", "formula", "right", "wrong", "words"),
    [
        ("", r"(a - b)^2 + 4ab = a^2 + 2ab + b^2", "+ 2ab", "- 2ab", "should be 2*a*b"),
        (
            "",
            r"\frac{1}{n} \sum_{i=1}^n 2 c x_i = \frac{2c}{n} \sum_{i=1}^n x_i",
            r"\frac{2c}{n}",
            r"\frac{2c}{n^2}",
            "n^2",
        ),
        ("", r"\|x - \eta g\|^2 = \|x\|^2 - 2\eta \langle x, g \rangle + \eta^2 \|g\|^2", r"\eta^2", r"\eta", "eta^2"),
        ("", r"\|\sum_{i=1}^n \phi(t_i)\|_\infty \le \|\sum_{i=1}^n \phi(t_i)\|_2", r"\le", r"\ge", "should be <="),
        (r"Let $\eta > 0$.", r"2\beta \epsilon r \le 64\beta^2\epsilon^2/\eta + \eta r^2/64", "e 64", "e 32", "64"),
        (r"Let $\eta > 0$.", r"\langle u, v \rangle \le \frac{\|u\|^2}{4\eta} + \eta \|v\|^2", "{4", "{8", "should be"),
        ("Let $h(t) = t^2 + 1$.", r"h(2s) - h(s) = 3s^2", "3s", "4s", "3*s^2"),
        ("Let $a, b > 0$.", r"\sqrt{a + b} \le \sqrt{a} + \sqrt{b}", r"\le", r"\ge", "should be <="),
        (
            r"Assume $\|g_t\| \le G$.",
            r"\sum_{t=1}^T \eta^2 \|g_t\|^2 \le \sum_{t=1}^T \eta^2 G^2",
            r"\le",
            r"\ge",
            "<=",
        ),
        ("", r"\mathbb{E}[(X - c)^2] = \mathbb{E}[X^2] - 2c\,\mathbb{E}[X] + c^2", "+ c^2", "- c^2", "should be c^2"),
        (r"Let $q > 0$. We know that \[ p + 3q \le r. \]", r"p \le r - 3q", "3q", "4q", "3*q"),
    ],
)
def test_a_true_step_is_cleared_and_its_twin_is_suspected(last, lead, formula, right, wrong, words):
    assert last(proof(formula, lead)).status in CLEARED
    twin = last(proof(formula.replace(right, wrong), lead))
    assert twin.status == "suspect"
    assert twin.claim.verdict == "refuted" and twin.witness
    assert words in twin.repair.words


@pytest.mark.parametrize(
    "formula",
    [
        r"f(x + y) \le f(x) + f(y)",
        r"K(x, -z) + 1 = K(x, z) + 1",
        r"\|x_{t+1} - u\|^2 \le \|x_t - u\|^2",
        r"\sum_{i=1}^n p_i c = c",
        r"\mathbb{E}[(X + Y)^2] = \mathbb{E}[X^2] + \mathbb{E}[Y^2]",
        r"\eta^2 L + \eta \le 2\eta",
        r"2n^2 + n = O(n^2)",
        r"a + b \le a",
    ],
)
def test_a_step_that_only_lacks_its_context_is_neither_suspected_nor_proved(last, formula):
    assert last(proof(formula)).status in ("open", "conditional")


@pytest.mark.parametrize(
    ("formula", "condition", "right", "wrong"),
    [
        (r"3n^2 + n + 7 = O(n^2)", "n >= 1", "3n^2", "3n^3"),
        (r"\sqrt{a + b} \lesssim \sqrt{a} + \sqrt{b}", "a >= 0", "a + b}", "a + b + c}"),
        (r"(1 - \eta L) a \le (1 - \eta L) (a + b^2)", "1 - eta*L >= 0", "a + b^2", "a + b^2 - c"),
        (r"\sum_{i=1}^n p_i (x_i + c) = c + \sum_{i=1}^n p_i x_i", "sum(p(i), i, 1, n) == 1", "= c", "= 2c"),
        (r"f(x/2 + y/2) \le f(x)/2 + f(y)/2", "convex(f)", "f(y)/2", "f(y)/3"),
        (r"\mathbb{E}[|f(Z)| Y^2] \le \|f\|_\infty \mathbb{E}[Y^2]", "abs(f(Z)) <= norm(f, oo)", "[Y^2]", "[Y^4]"),
        (r"\sum_{t=1}^T \eta^2 \|g_t\|^2 \le T \eta^2 G^2", "norm(g(t)) <= G", r"T \eta^2", r"T \eta^2/2"),
        (r"\mathrm{Var}(\sum_{i=1}^n X_i) = \sum_{i=1}^n \mathrm{Var}(X_i)", "independent", r"= \sum", r"= 2\sum"),
    ],
)
def test_a_usual_hypothesis_that_was_not_stated_is_a_condition_and_excuses_no_slip(
    last, formula, condition, right, wrong
):
    step = last(proof(formula))
    assert step.status == "conditional" and any(condition in each.text for each in step.conditions)
    assert last(proof(formula.replace(right, wrong))).status in ("open", "suspect")


def test_a_result_of_another_proof_is_only_a_condition(last):
    step = last(proof(r"g(x) \le 3x") + proof(r"2 g(x) + y \le 6x + y"))
    assert (step.status, [each.text for each in step.conditions]) == ("conditional", ["g(x) <= 3*x"])


def test_no_special_case_is_borrowed_from_another_proof(last):
    assert last(proof(r"\lambda_t = 0") + proof(r"(1 - \lambda_t) e_t + v = e_t + v")).status == "open"


CARRIED = r"\frac{\alpha}{\beta + 1}\|u %s w\|^2"


@pytest.mark.parametrize(
    ("chain", "right", "wrong", "reason"),
    [
        (f"{CARRIED % '-'} + H(u) = {CARRIED % '@'} + J(u) = {CARRIED % '-'} + K(u)", "-", "+", "another sign"),
        (r"S(u) + 1 = \sum_{j=1}^n a_@ g(x_@)", "j", "i", "do not depend on j"),
        (r"A(u) \le B(u) \le C(u) @ D(u) \le F(u)", r"\le", r"\ge", "points against"),
        (r"g(x, t) - g(x, s) = h(\sin(t x + y^2) - \sin(@ x + y^2)) + 1", "s", "t", "taken from itself"),
    ],
)
def test_a_miscopied_term_is_suspected_although_its_step_needs_an_unread_fact(posted, chain, right, wrong, reason):
    def suspects(filled):
        steps = (judge(each.situation, 3) for each in posted(proof(chain.replace("@", filled))))
        return [step for step in steps if step.status == "suspect"]

    assert suspects(right) == []
    assert reason in suspects(wrong)[0].reason


def test_a_side_condition_is_listed_unless_the_text_states_it(last):
    formula = r"\sqrt{x^2} + 1 = x + 1"
    assert [each.text for each in last(proof(formula)).conditions] == ["x >= 0"]
    stated = last(proof(formula, "Let $x > 0$."))
    assert (stated.status, [each.text for each in stated.premises]) == ("proved", ["x > 0"])


def test_a_theorems_hypotheses_serve_its_proof_wherever_that_stands(last):
    theorem = r"\begin{theorem}\label{t} Let $x \ge 5$. Then $y \ge 1$. \end{theorem}"
    other = r"\section{More} \begin{lemma} Let $x \le 1$. Then $z \ge 1$. \end{lemma}"
    assert (
        last(theorem + other + r"\begin{proof}[Proof of Theorem \ref{t}] \[ x^2 \ge 5x \] \end{proof}").status
        == "proved"
    )
    assert last(theorem + other + proof(r"x^2 \ge 5x")).status != "proved"


@pytest.mark.parametrize(
    "before",
    [
        r"\begin{theorem} We have \[ u \le v. \] \end{theorem} \begin{proof}",
        r"\begin{theorem} We have \begin{equation}\label{e} u \le v. \end{equation} \end{theorem}"
        r"\begin{proof} For \eqref{e},",
        r"\begin{proof} It suffices to show that $u \le v$.",
        r"\begin{proof} We want to prove that \[ u \le v. \]",
        r"\begin{proof} Suppose for a contradiction that $u \le v$.",
        "\\begin{proof} If $u \\le v$, we are done.\n\nOtherwise",
        r"\begin{proof} Suppose that $u \le v$. \end{proof} \begin{proof}",
        "\\begin{proof} Case 1. Things are small.\n\nThen $u \\le v$.\n\nCase 2. Things are large. Now",
        r"\begin{proof} Let $x > 1$. Then \[ u + x^2 w \le v + x^2 w. \] Now let $x < 0$, so that",
        r"\begin{proof} This is clear for $u = 0$ and $v = 0$.",
    ],
)
def test_nothing_is_proved_from_a_goal_or_a_closed_case(last, before):
    step = last(before + r" we get \[ 2u + w \le 2v + w. \] \end{proof}")
    assert (step.status, step.premises) in (("open", []), ("conditional", []))


@pytest.mark.parametrize(
    "case",
    [
        "If $x > 0$, then \\[ g(x) \\le x. \\]\n\nIn general",
        r"Note that $g(x) \le x$ when $x > 0$. In general",
        r"We have \[ g(x) \le x \] if $x > 0$. In general",
        r"We have \[ g(x) \le x \quad \text{for } x > 0. \] In general",
    ],
)
def test_a_result_outlives_its_case_only_with_the_condition(last, case):
    step = last(proof(r"2 g(x) + y \le 2x + y", case))
    assert (step.status, [each.text for each in step.conditions]) == ("conditional", ["0 < x"])
    assert last(proof(r"2 g(x) + y \le 2x + y", case + r". Let $x < -1$.")).status == "open"


@pytest.mark.parametrize(
    ("lead", "formula"),
    [
        ("Let $c > 0$.", r"c \sqrt{2ab + 1} + z \le c \sqrt{a^2 + b^2 + 1} + z"),
        ("", r"\mathbb{E}[\sum_{i=1}^n 2 X_i Y_i] \le \mathbb{E}[\sum_{i=1}^n (X_i^2 + Y_i^2)]"),
        ("", r"\max_{1 \le i \le n} 2 a_i \le \max_{1 \le i \le n} (a_i^2 + 1)"),
        ("", r"\inf_{t \in [0, 1]} 2 g(t) \le \inf_{t \in [0, 1]} (g(t)^2 + 1)"),
        ("", r"\mathbb{P}(2X > t) \le \mathbb{P}(X^2 + 1 > t)"),
        ("Define $h(t) = t^2 + 1$.", r"\prod_{i=1}^n h(x_i) + 1 = 1 + \prod_{i=1}^n (x_i^2 + 1)"),
        (r"Define $x_{t+1} = x_t - \eta g_t$.", r"\sum_{t=1}^T \|x_{t+1} - x_t\|^2 = \eta^2 \sum_{t=1}^T \|g_t\|^2"),
    ],
)
def test_the_kernel_deduces_the_whole_step_from_its_core(last, lead, formula):
    step = last(proof(formula, lead))
    assert step.status in CLEARED
    assert step.claim.show == step.understood.text and step.claim.verdict in ("proved", "holds")
    assert step.claim.lemma.verdict in ("proved", "holds")


def test_a_wrong_stripping_proves_nothing(last, monkeypatch):
    monkeypatch.setattr(cores, "_RISING", ("cos",))
    assert last(proof(r"\cos(2x) \le \cos(x^2 + 1)")).status not in CLEARED


def test_a_stripped_part_must_have_a_value(last):
    step = last(proof(r"\log(z) + 2x \le \log(z) + x^2 + 1"))
    assert (step.status, [each.text for each in step.conditions]) == ("conditional", ["z > 0"])


def test_an_earlier_result_serves_when_it_is_cited(last):
    lemma = r"\begin{lemma}\label{l} We have \[ \phi(s) \le 3s. \] \end{lemma} \begin{theorem} It works. \end{theorem}"
    step = r"\phi(a + b) - b \le 3a + 2b"
    assert last(lemma + proof(step)).status == "open"
    assert last(lemma + rf"\begin{{proof}} By Lemma \ref{{l}}, \[ {step} \] \end{{proof}}").status == "proved"


def test_premises_that_clash_prove_nothing(last):
    assert last(proof(r"x^2 + 7 \le 2", r"Let $x > 2$. Now let $x < 1$.")).status not in CLEARED


def test_a_range_in_the_text_does_not_bind_the_variable_of_a_supremum(last):
    formula = r"\sup_{x \in [0, 3]} x^2 \le \sup_{x \in [0, 3]} x"
    assert last(proof(formula, r"Let $x \in [0, 1]$.")).status != "proved"


def test_definitions_and_other_relations_are_not_judged(posted):
    body = r"Define \[ F(x) = x^2 + 1. \] Then \[ y := 2x \] and \[ F(x) \approx x^2. \]"
    assert [judge(each.situation, 1).status for each in posted(body)] == ["definition", "definition", "unread"]


def test_comments_add_a_premise_and_correct_a_reading(last):
    assert last(proof(r"\psi + 1 \le 3")).status != "proved"
    assert last("% lemmacheck: given $\\psi \\le 2$\n" + r"\[ \psi + 1 \le 3 \]").status == "proved"
    assert last("% lemmacheck: read $[k]$ as $k^2$\n" + r"\[ [k] + 1 \ge 2k \]").status == "proved"


@pytest.mark.parametrize(
    "body",
    [
        r"Let \[ F = \epsilon \exp(\frac{x^2}{2t} - \frac{1}{2}\sum_{i=1}^t \frac{1}{i}). \] Then"
        r"\[ H(x) \ge -\frac{x^2}{2t} + \frac{1}{2}\sum_{i=1}^t \frac{1}{i} - \ln \cosh \frac{x}{t} \]",
        r"Let $a > 0$. We have \[ \lim_{x \nearrow a} F(x) = \lim_{x \searrow -a} F(x) \]",
        r"We know that \[ p \le \mathsf{negl}(k). \] Hence \[ q = \sqrt{p} \le \mathsf{negl}(k) \]",
        r"Let $f$ be smooth. One loss is $\frac{1}{K} \sum_{k=1}^K (a_k x - b_k)^2 + R(x)$. Our goal is the function"
        r"\[ f(x) = \frac{1}{K} \sum_{k=1}^K (a_k x + b_k)^2 \]",
        r"We have \[ \sum_{j=1}^n a_j \le \sum_{j=1}^n a_n + b \]",
        r"Let $F$ be given. We have \[ F + 1 = r F^1 + (1 - r) F^0 + 1 \]",
        r"We have \[ x + y \le \gls{confidence} z \]",
        r"Take any $c$ satisfying $y = c + b (p - a)$. This becomes \[ y = c + b [p - a]. \]",
        r"\begin{proof} We see that $y + z = c + b (p - a)$. Hence \[ y + z = c + b [(p - a)]. \] \end{proof}",
        r"The solution has $a(u, v) = f(v)$. Now \[ f(w) - a(v, w) = a(u - v, w) \]",
        r"We have \[ \sum_{l=0}^n l \Pr[X = l] \le \sum_{j=1}^m 2^j \Pr[2^{j-1} < X \le 2^j] + 1 \]",
        r"Let $f(x) = \sum_{t=1}^T g(x_t)$. Now \[ f(x') - f(x) = \sum_{t=1}^{T+1} g(x_t) - \sum_{t=1}^T g(x_t) \]",
        r"We have \[ \frac{1}{2\pi} \int_{-\pi}^\pi h(x) \, dx = 0 \]",
        r"We have \[ p \ge 1 - \sum_{i=1}^n \Pr[E_i] \ge 1 - \frac{1}{n} \]",
        r"Define \[ F(\delta) = K(x, z) + 1. \] Then \[ F(u) = F(v) \]",
    ],
)
def test_a_difference_that_is_meant_is_neither_suspected_nor_proved_away(last, body):
    assert last(body).status in ("open", "conditional", "definition")


def test_overlays_and_iverson_brackets_hold_no_relation_of_the_chain(posted):
    chain = r"a \llbracket x = y \rrbracket \uncover<2->{\le a^2 + 1} \only<3>{\le a^2 + 2}"
    assert [each.situation.link.sign for each in posted(proof(chain))] == ["<=", "<="]


def test_a_term_that_is_taken_out_of_a_sum_is_no_miscopy(last):
    step = last(proof(r"\sum_{i=1}^{m-1} 2^{-l_i} + 2^{-l_{m-1}} = \sum_{i=1}^{m-2} 2^{-l_i} + 2 \cdot 2^{-l_{m-1}}"))
    assert step.status != "suspect"
