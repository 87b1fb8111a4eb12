"""A step with all that may bear on it. It holds no line numbers, so an edit elsewhere leaves it as it is."""

from typing import Literal, NamedTuple

# A remark is a reason that the author gives, a result is what an earlier step or sentence concludes, and a goal is
# what is yet to be shown, or is denied.
Role = Literal["definition", "assumption", "remark", "result", "goal"]
Trait = Literal[
    "convex", "concave", "strongly_convex", "smooth", "lipschitz", "increasing", "decreasing", "symmetric", "psd", "pd",
    "orthogonal", "random", "independent", "rademacher", "integer", "positive", "nonnegative",
]  # fmt: skip


class SourcePlace(NamedTuple):
    file: str
    line: int


class LatexRelation(NamedTuple):
    """A link in LaTeX. With the sign `is`, the right side names a trait, and `ranges` holds its parameter."""

    left: str
    sign: str
    right: str
    ranges: tuple[str, ...] = ()

    @property
    def latex(self) -> str:
        if self.sign == "is":
            return f"${self.left}$ is {''.join(f'${x}$-' for x in self.ranges)}{self.right.replace('_', ' ')}"
        return f"{self.left} {_SPELLINGS.get(self.sign, self.sign)} {self.right}".strip()


_SPELLINGS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "in": r"\in"}


class Fact(NamedTuple):
    relation: LatexRelation
    role: Role
    is_general: bool = False  # whether it holds at all indices and arguments, and not only at those that it names
    is_cited: bool = False
    provided: tuple[LatexRelation, ...] = ()  # the case or the range in which it was derived


class PlacedFact(NamedTuple):
    fact: Fact
    place: SourcePlace


Difference = Literal["sign", "numeral", "factor", "exponent"]


class Echo(NamedTuple):
    """Other places of the paper have what one side of a link has, but for one sign."""

    is_left: bool
    repaired: str  # the side, as those places suggest it
    noun: Difference
    source: str  # the side of the formula that suggests it best


class Situation(NamedTuple):
    link: LatexRelation
    facts: tuple[Fact, ...] = ()  # the nearest come first
    before: LatexRelation | None = None  # the neighbouring links of its chain
    after: LatexRelation | None = None
    is_assumed: bool = False  # whether it defines or assumes something
    is_excused: bool = False  # whether the words round it name a reason that is not read, such as a symmetry
    surroundings: tuple[str, ...] = ()  # formulas near it, which show what kind of thing each name is
    remote: tuple[Fact, ...] = ()  # from earlier proofs and sections, which may not apply here
    echoes: tuple[Echo, ...] = ()
    runs_backwards: bool = False  # whether it points against the other inequalities of its chain
