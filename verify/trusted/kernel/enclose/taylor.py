"""Taylor models of terms in one variable."""

from flint import arb, arb_series

from lemmacheck.numerics.certified import series
from lemmacheck.numerics.certified.interval import Empty, Interval
from lemmacheck.numerics.certified.series import NoSeries
from lemmacheck.verify.trusted.kernel.enclose.evaluator import Evaluator
from lemmacheck.verify.trusted.terms.calculus import NoDerivative, derivative, is_opaque_derivative, rough, written_out
from lemmacheck.verify.trusted.terms.functions import FUNCTIONS, exp, log
from lemmacheck.verify.trusted.terms.tree import Expr, integer_value


def compose(term: Expr, x: Expr, argument: arb_series, parameters: Evaluator) -> arb_series:
    """The term with a series in place of x. It means nothing unless the term is known to be smooth."""
    done = {x: argument}

    def visit(part: Expr) -> arb_series:
        if part not in done:
            done[part] = apply(part) if x in part.free else series.constant(parameters.enclose(part).ball())
            if not done[part][0].is_finite():
                raise NoSeries
        return done[part]

    def apply(part: Expr) -> arb_series:
        op, args = part.op, part.args
        if op in ("add", "mul"):
            result = visit(args[0])
            for arg in args[1:]:
                result = result + visit(arg) if op == "add" else result * visit(arg)
            return result
        if op == "neg":
            return -visit(args[0])
        if op == "div":
            return visit(args[0]) * series.reciprocal(visit(args[1]))
        if op == "pow":
            exponent = integer_value(args[1])
            if exponent is None or abs(exponent) > 1 << 60:
                return visit(exp(args[1] * log(args[0])))
            return series.integer_power(visit(args[0]), exponent)
        if op == "diff" and is_opaque_derivative(part):
            return series.differentiated(lambda inner: compose(args[0], args[1], inner, parameters), visit(args[2]))
        if op == "diff":
            return visit(written_out(part))
        if op == "integral" and (x is args[1] or x not in args[0].free):
            ranges = {name: parameters.enclose(name) for name in part.free}
            value = Evaluator({**ranges, x: Interval.of(argument[0])}).enclose(part)
            return (visit(derivative(part, x)) * argument.derivative()).integral() + value.ball()
        entry = FUNCTIONS.get(op)
        if entry and entry.series:
            return entry.series(*[visit(arg) for arg in args])
        if entry and entry.explicit and (simpler := entry.explicit(*args)):
            return visit(simpler)
        if entry and entry.definition:
            return visit(entry.definition(*args))
        raise NoSeries

    try:
        return visit(term)
    except (Empty, NoDerivative, ValueError, ZeroDivisionError) as error:
        raise NoSeries from error


def coefficients(term: Expr, x: Expr, centre: arb, length: int, parameters: Evaluator) -> list[arb]:
    with series.truncated_to(length):
        return series.coefficients(compose(term, x, series.variable(centre), parameters))


def model(term: Expr, x: Expr, box: Evaluator, degree: int) -> tuple[list[arb], Interval]:
    """A Taylor model of the term where it is defined on a box, which must bound variables only."""
    smooth = box.resolve(term)
    span = box.enclose(x)
    if not span.is_bounded or box.may_hold(rough(smooth, x.free)):
        raise NoSeries
    return series.taylor_model(lambda centre, length: coefficients(smooth, x, centre, length, box), span, degree)
