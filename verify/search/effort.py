"""The limits that steer the search: how large a goal each method takes on, and how much work it gets.

A statement is tried at effort 0, 1, 2 and so on until it is decided or the time is up. Budgets grow geometrically, so
all the earlier rounds together cost about as much as the last. No number here can change a verdict, only leave it out.
"""

from typing import NamedTuple


class Budget(NamedTuple):
    """An amount of work, in seconds of processor time or in boxes, that grows with the effort."""

    first: float
    growth: float = 1

    def at(self, effort: int) -> float:
        return self.first * self.growth**effort

    def whole(self, effort: int) -> int:
        return int(self.at(effort))


# Sizes of a target, in nodes of its tree.
SMALL = 60  # boxes are cheap, and so is a normal form that comes to nothing
SMALL_FOR_Z3 = 100  # when transcendental parts have to stand as unknowns
SMALL_DERIVED = 150  # the same as SMALL for a derivative or a restatement, which is wordier than what people write
LARGE_AFTER_BOXES = 300  # beyond which algebra seldom succeeds where boxes have failed
LARGE = 400  # beyond which a normal form costs more than it is likely to save
LARGE_IN_ONE_VARIABLE = 600
LARGEST_TO_PLAN_FOR = 2000

DEEPEST = 150  # goals open at once, which keeps clear of Python's limit on recursion
NESTED_APPROACHES = 5  # at effort 0; each effort allows one more
KINKS_TO_SPLIT = 6  # at effort 0, since each doubles the cases; each effort allows two more
VARIABLES_TO_DIFFERENTIATE = 6  # likewise
VARIABLES_FOR_CERTIFICATES = 4
VARIABLES_FOR_SQUARES_AT_ONCE = 8

# Seconds.
ORDINARY_GOAL = Budget(0.6, 3)  # that a reduction leaves
Z3 = Budget(0.03, 2.5)
SQUARES = Budget(0.4, 2)
GUESS = Budget(0.15, 2.5)  # for an argument that may lead nowhere
KNOWN_CLOSED_FORM = Budget(0.4, 2.5)
FREE_BINOMIAL = Budget(0.6, 2.5)  # its standard bounds are proved on the spot, by induction
EDGES = Budget(0.3, 2.5)
CHARTS = Budget(0.9, 2)
HOELDER = Budget(0.25, 2)
RATIONAL_BOUNDS = Budget(0.1, 2.5)
EXPONENTIATING = Budget(0.1, 2)
SIEVE_GLANCE = Budget(0.02)
SIEVE_UNPROMISING = Budget(0.03, 3)  # next to a singular edge, or inside another argument
SIEVE_DISJUNCTION = Budget(0.4, 3)
SIEVE_SMALL = Budget(0.1, 3)
SIEVE_LARGE = Budget(0.6, 3)  # nothing else is likely to work on a large goal

# Boxes.
ONE_BOX = Budget(1)
TWO_BOXES = Budget(2)
FEW_BOXES = Budget(4)
DOZEN_BOXES = Budget(12)
BOXES_FOR_A_SMALL_GOAL = Budget(24)
BOXES_FOR_DIVISIBILITY = Budget(50, 3)
BOXES_UNPROMISING = Budget(4, 3)  # without bounds, or where the two sides touch
BOXES_UNPROMISING_DERIVED = Budget(2, 3)
BOXES_IN_PLACE_OF_THE_SIEVE = Budget(100, 3)
QUADRATURES = Budget(0.25, 4)  # beyond the first box, where each costs an integral or a long sum
BOXES_FOR_A_VALUE = Budget(2, 2)  # to show that an integral or a series has one
BOXES_BEFORE_CLEARING = Budget(30)  # on a line, before its fractions are cleared
BOXES_AFTER_CLEARING = Budget(100, 3)
BOXES_ALONG_A_LINE = Budget(300, 3)
BOXES_BESIDE_A_DELICATE_END = Budget(30, 3)  # where no expansion was found, so that they are unlikely to close
BOXES_BEFORE_THE_SIEVE = Budget(60)  # round a point of contact
BOXES_AFTER_THE_SIEVE = Budget(200, 3)

# Other work.
TERMS_IN_CONES = Budget(3000, 4)
SAMPLES_IN_A_HUNT = Budget(30, 2)
SLOW_SAMPLES_IN_A_HUNT = Budget(4, 2)
MOST_SAMPLES = 2000
ROUNDS_OF_DESCENT = Budget(8, 2)

# Shares of the time that is left, for one of several choices within a tactic.
ONE_OF_MANY, ONE_OF_A_FEW, THE_LIKELIER = 0.6, 0.7, 0.8
