"""Claims with sorts from one line of text, and examples for them that are written by hand."""

import math
from typing import NamedTuple

from lemmacheck.verify import Claim, Paper
from lemmacheck.verify.search.quantified.strategy import new_solver
from lemmacheck.verify.trusted.claims.parse import Task, read_paper
from lemmacheck.verify.trusted.claims.sorted_problem import sorted_problem
from lemmacheck.verify.trusted.derivation.sorted_conclusion import sorted_goals_of
from lemmacheck.verify.trusted.kernel.reductions.problem import FAILS, HOLDS, Goal
from lemmacheck.verify.trusted.kernel.step import Rejected
from lemmacheck.verify.trusted.syntax.reading import parse_term
from lemmacheck.verify.trusted.theories.instances.data import Coin, Concrete
from lemmacheck.verify.trusted.theories.instances.example import Example
from lemmacheck.verify.trusted.theories.problem import SortedProblem
from lemmacheck.verify.trusted.written.operations import make, zero_of
from lemmacheck.verify.trusted.written.plain import plain
from lemmacheck.verify.trusted.written.tree import INTEGER, REAL, Symbol, number, variable

COINS = {name: Symbol(name, random=True) for name in ("c1", "c2")}


def claim(text, **fields):
    """From "given; given |- show"."""
    givens, show = text.split("|-")
    return Claim("c", given=[each.strip() for each in givens.split(";") if each.strip()], show=show.strip(), **fields)


def solver():
    return new_solver(0, math.inf)


class Stated(NamedTuple):
    task: Task
    problem: SortedProblem

    def symbol(self, name):
        return COINS.get(name) or self.task.scope.get(name) or Symbol(name)

    def terms(self, texts, *parameters):
        scope = {**self.task.scope, **COINS, **{x.name: x for x in parameters if x.sort != REAL}}
        return tuple(plain(parse_term(str(text), scope)) for text in (texts if isinstance(texts, tuple) else [texts]))

    def concrete(self, name, value):
        """A tuple has the components, a list has a sequence's terms from 1 on, and a formula is in u."""
        symbol = self.symbol(name)
        if isinstance(value, Concrete):
            return value
        if not symbol.inputs:
            return Concrete(variable(symbol), self.terms(value))
        u = Symbol("u", REAL if symbol.inputs[0] == INTEGER else symbol.inputs[0])
        head = make("apply", variable(u), value=symbol)
        if not isinstance(value, list):
            return Concrete(head, self.terms(value, u))
        table = tuple(((k,), self.terms(entry)) for k, entry in enumerate(value, 1))
        return Concrete(head, (zero_of(symbol.sort),), table)

    def coin(self, name, law):
        """A list has the chances of 0, 1 and so on, and a tuple has a law's name and parameters."""
        if isinstance(law, tuple):
            return Coin(variable(COINS[name]), (), law[0], self.terms(law[1:]))
        return Coin(variable(COINS[name]), tuple((number(k), *self.terms(p)) for k, p in enumerate(law)))

    def example(self, **values):
        coins = tuple(self.coin(name, values.pop(name)) for name in COINS if name in values)
        fields = {key: values.pop(key) for key in ("peaks", "interpolants", "horizon", "link") if key in values}
        objects = tuple(self.concrete(*item) for item in values.items())
        return Example(objects, coins, **{"horizon": 5, **fields})

    def standing(self, example):
        """What the example shows, or why it shows nothing. Each of its goals is decided, so no answer is a time-out."""
        try:
            *duties, last = sorted_goals_of(self.problem, example)
        except Rejected:
            return "rejected"
        if any(_status(duty) not in duty.accepted for duty in duties):
            return "false duty"
        return status if (status := _status(last)) in last.accepted else "no counterexample"


def _status(goal):
    search, anything = solver(), Goal(goal.problem, HOLDS | FAILS)
    return next(filter(None, (search.solve(anything, effort) for effort in range(3)))).status


def stated(text, **fields):
    (task,) = read_paper(Paper([claim(text, **fields)]))
    return Stated(task, sorted_problem(task, {}))
