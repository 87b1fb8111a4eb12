"""Records for the views to draw. Their figures are illustrations: no prover made them."""

import math

import msgspec
import pytest

from lemmacheck.reports.record import Best, ClaimResult, Comparison, Figure, Origin, Outcome, Plot, Record

HOSTILE = '<script>alert(1)</script> ]]> &amp; "#panic()" $x$ *bold* [a](b) | `c` @me \\ \x1b[2J\x00\u202e\udc80\nEND'


def _figure(value):
    bounds = (f"{value:g}",) * 2 if value == round(value, 3) else (f"{value - 1e-9:.10g}", f"{value + 1e-9:.10g}")
    return Figure(lower=bounds[0], upper=bounds[1], text=f"{value:.6g}")


def _sides(measured, claimed, variable, xs, at, basis="sampled", **style):
    low, high = measured(at), claimed(at)
    comparison = Comparison(
        claimed=_figure(high),
        measured=_figure(low),
        ratio=_figure(low / high) if high > 0 else None,
        margin=_figure(high - low),
        point={variable: f"{at:g}"},
        basis=basis,
    )
    values = {"measured": [measured(x) for x in xs], "claimed": [claimed(x) for x in xs]}
    return {"comparison": comparison, "plot": Plot(variable=variable, x=xs, mark=at, **values, **style)}


def _grid(low, high):
    return [low + (high - low) * index / 120 for index in range(121)]


def _claim(name, verdict, **fields):
    checked = {"trusted": ["the lemmacheck kernel", "Arb ball arithmetic"]} if verdict != "assumed" else {}
    reproduce = f"lemmacheck check notes.toml -k {name}"
    return ClaimResult(
        id=name, verdict=verdict, origin="notes.toml", seconds=0.042, reproduce=reproduce, **checked, **fields
    )


def build_sample():
    integers = {"given": ["n in Z", "n >= 1"], "given_latex": [r"n \in \mathbb{Z}", r"n \ge 1"]}
    counts = [float(n) for n in range(1, 21)]
    claims = [
        _claim(
            "gelu-lipschitz",
            "proved",
            title="Lemma 3",
            statement="GELU is Lipschitz with constant 1.13.",
            reduction="By the mean value theorem, a bound on the derivative is a Lipschitz constant.",
            show="abs(diff(gelu(x), x)) <= C",
            show_latex=r"\left|\frac{\mathrm{d}}{\mathrm{d}x} \operatorname{gelu}\left(x\right)\right| \le C",
            given=["x in [-4, 4]"],
            given_latex=[r"x \in \left[-4, 4\right]"],
            definitions_latex=[
                r"\operatorname{gelu}\left(x\right) = \frac{x}{2} "
                r"\left(1 + \operatorname{erf}\left(\frac{x}{\sqrt{2}}\right)\right)"
            ],
            reason="Interval arithmetic bounds the left side on each of 14 pieces of the range.",
            argument=["Split x at 0.", "  For x <= 0, the left side is at most 0.5.", "  For x >= 0, use 13 pieces."],
            best=Best(name="C", lower="1.128904145", upper="1.128904146", printed="1.13", closed_form="erf(1)/2 + c"),
            tags=["activations"],
            **_sides(
                lambda x: abs((1 + math.erf(x / 2**0.5)) / 2 + x * math.exp(-x * x / 2) / (2 * math.pi) ** 0.5),
                lambda x: 1.13,
                "x",
                _grid(-4, 4),
                1.414,
            ),
        ),
        _claim(
            "as-printed",
            "refuted",
            title="Equation (7)",
            expect="refuted",
            show="n^(1/n) < 2 - 1/n",
            show_latex=r"n^{\frac{1}{n}} < 2 - \frac{1}{n}",
            reason="The two sides are equal at the witness, and the inequality is strict.",
            witness={"n": "1"},
            witness_latex="n = 1",
            **integers,
            **_sides(lambda n: n ** (1 / n), lambda n: 2 - 1 / n, "n", counts, 1.0, "certified", discrete=True),
        ),
        _claim(
            "repaired",
            "proved",
            repairs="as-printed",
            show="n^(1/n) <= 2 - 1/n",
            show_latex=r"n^{\frac{1}{n}} \le 2 - \frac{1}{n}",
            reason="Each n up to 4 is checked exactly, and the tail by interval arithmetic.",
            **integers,
        ),
        _claim(
            "log-chain",
            "refuted",
            show="log(1 + x) <= x <= x^2 + 1/8",
            show_latex=r"\log\left(1 + x\right) \le x \le x^{2} + \frac{1}{8}",
            given=["x > 0"],
            given_latex=["x > 0"],
            links=[
                Outcome(
                    verdict="proved",
                    show="log(1 + x) <= x",
                    show_latex=r"\log\left(1 + x\right) \le x",
                    reason="The difference vanishes at 0 and increases.",
                    **_sides(math.log1p, lambda x: x, "x", [10**e for e in _grid(-3, 4)], 0.001, log_x=True),
                ),
                Outcome(
                    verdict="refuted",
                    show="x <= x^2 + 1/8",
                    show_latex=r"x \le x^{2} + \frac{1}{8}",
                    reason="The left side is larger at the witness.",
                    witness={"x": "1/2"},
                    witness_latex=r"x = \frac{1}{2}",
                    **_sides(lambda x: x, lambda x: x * x + 1 / 8, "x", _grid(0, 1.2), 0.5, "certified"),
                ),
            ],
        ),
        _claim(
            "cybenko",
            "assumed",
            expect="assumed",
            statement="Sums of sigmoids are dense in C([0,1]^n).",
            cite="Cybenko 1989, Theorem 2",
        ),
        _claim(
            "tail-bound",
            "proved",
            show="log(x) - x <= -1",
            show_latex=r"\log x - x \le -1",
            uses=["log-chain", "cybenko"],
            gaps=["log-chain"],
            **_sides(lambda x: math.log(x) - x, lambda x: -1.0, "x", _grid(0.1, 4), 1.0),
        ),
        _claim("main-theorem", "proved", show="1 < 2", show_latex="1 < 2", uses=["tail-bound", "gelu-lipschitz"]),
        _claim("pole", "ill-posed", show="x/x == 1", reason="x/x is undefined at 0.", witness={"x": "0"}),
        _claim("hard", "unknown", show="zeta(s) > 1", show_latex=r"\zeta\left(s\right) > 1", reason="Out of time."),
    ]
    origin = Origin(name="notes.toml", title="Notes on smooth activations", note="Second draft.")
    return Record(version="0.1.0", origins=[origin], claims=claims)


@pytest.fixture
def sample():
    return build_sample()


@pytest.fixture
def by_id(sample):
    return {claim.id: claim for claim in sample.claims}


@pytest.fixture
def hostile(sample):
    """The sample with markup and control characters in every text."""

    def spoil(data, key=""):
        if isinstance(data, dict):
            return {name: spoil(value, name) for name, value in data.items()}
        if isinstance(data, list):
            return [spoil(item) for item in data]
        return data + HOSTILE if isinstance(data, str) and key not in ("verdict", "expect", "basis") else data

    return msgspec.convert(spoil(msgspec.to_builtins(sample)), Record)


@pytest.fixture
def stating():
    """Makes a record with one claim for each pair of plain text and LaTeX."""

    def make(*formulas):
        claims = [
            ClaimResult(id=f"f{index}", verdict="proved", seconds=0, show=text, show_latex=latex)
            for index, (text, latex) in enumerate(formulas)
        ]
        return Record(claims=claims)

    return make


NOTATION = [
    r"\frac{a + 1}{\sqrt{b}} \cdot x_{1}^{2} \ge -1.5 \times 10^{-5} \, \mathrm{e}^{-x} \ne n! = \left(n - 1\right)!",
    r"\left|\left|x\right| - 1\right| < \left\lfloor\frac{a}{b}\right\rfloor + \left\lceil y \right\rceil",
    r"n \in \mathbb{Z},\quad x \in \left[\left|a\right|, \infty\right) \land \lnot \left(x > \pi\right) \lor y = -2",
    r"\mathit{eps} \, \mathit{max\_len} \, \operatorname{my\_f}\left(\epsilon, \varepsilon, \phi, \Omega\right)",
    r"2 \sin\left(x\right) \log x \log_{2}\left(x\right) \exp\left(x\right) \max\left(a, b\right) \arctan x",
    r"\Gamma\left(\frac{d}{2} + 1\right)^{\frac{1}{d}} \zeta\left(s\right) J_{\nu}\left(x\right) \binom{n}{k}",
    r"\int_{0}^{\infty} f \,\mathrm{d}t \le \sum_{k=1}^{n} \frac{1}{k} \prod_{j=1}^{k} j",
    r"\left. \frac{\mathrm{d}}{\mathrm{d}t} \min\left(t, 1\right) \right|_{t=a} > 0",
    r"\begin{cases} \frac{\max\left(a, b\right)}{2} & \text{if } c \in \left(0, 1\right] "
    r"\\ -w & \text{otherwise} \end{cases}",
]


@pytest.fixture
def notation():
    """Formulas that between them use all the LaTeX that records hold."""
    return NOTATION
