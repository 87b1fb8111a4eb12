"""Terms that the reader would take for something that their author did not mean, and that are left unread."""

import re

from lemmacheck.verify.audit.outline.sketch import Factor, Sketch, factors_of

_UNITS = ("i", "j", "iota")


def _hides_its_variable(binder: Factor) -> bool:
    """In \\sup_\\theta w^T x and \\int f dx, something depends on the variable without showing it."""
    if binder.role != "group" or binder.head not in ("sup", "inf", "max", "min", "lim", "int") or not binder.binds:
        return False
    inner = list(factors_of(binder.parts[0]))
    words = re.findall(r"[A-Za-z]+", " ".join(f"{x.spelling} {x.below} {x.above} {x.key.stem}" for x in inner))
    is_function = any(each.key.stem in ("f", "g", "u", "v") and not each.key.form for each in inner)
    return {*binder.binds}.isdisjoint(words) and (binder.head != "int" or is_function)


def _is_complex(power: Factor, indices: set[str]) -> bool:
    """Whether it is an exponential with an i in its exponent that is not an index."""
    if power.head not in ("e", "exp"):
        return False
    products = (product for whole in power.numbers for product in whole if product[1:] and product[1].sign != "/")
    return any(each.key.stem in {*_UNITS} - indices and not each.key.form for product in products for each in product)


def pitfalls(sketch: Sketch) -> dict[int, str]:
    """Where each starts, with the reason."""
    indices = sketch.bound.union(*(factor.below.split() for factor in sketch.factors.values()))
    found = dict[int, str]()
    for start, factor in sketch.factors.items():
        if _hides_its_variable(factor):
            found[start] = "it is not clear what depends on its variable"
        elif _is_complex(factor, indices):
            # Its modulus is real, and so is the best term to stand for it.
            moduli = (x for x in sketch.factors.values() if x.head in ("|", "lvert") and x.start < start < x.end)
            found[next(moduli, factor).start] = "it seems to hold the imaginary unit"
    return found
