"""Of all the facts in force at a step, the few that are worth reading."""

from collections.abc import Iterable, Iterator, Sequence

from lemmacheck.verify.audit.context.letters import head_of, is_name, letters_in, squeezed, stems_in, stems_of
from lemmacheck.verify.audit.context.model import Fact, LatexRelation, PlacedFact

_MOST_RANGES, _MOST_OTHERS, _LONGEST_BOUND, _LONGEST_FACT = 16, 14, 30, 1500
_COMMON_LETTERS = "abfghuvwxyz"
_FARTHEST, _MOST_SURROUNDING = 240, 50  # formulas
_ORDERS = (r"\succeq", r"\succ", r"\preceq", r"\lesssim", r"\gtrsim")
_READ_SIGNS = ("=", ":=", "=:", "<", "<=", ">", ">=", "in", "is", "!=", r"\gets", *_ORDERS)
_MOST_REMOTE, _LEAST_REMOTE_BEARING = 8, 0.6


def _is_range(relation: LatexRelation) -> bool:
    short, long = sorted((relation.left, relation.right), key=len)
    is_bound = "=" not in relation.sign.strip("<>")[:-1] and relation.sign not in ("=", "=:")
    return relation.sign in ("is", "in") or (is_bound and len(squeezed(long)) < _LONGEST_BOUND and len(short) < 16)


def _restates(fact: Fact, links: Sequence[LatexRelation]) -> bool:
    """Whether it is the conclusion that the links lead to, or a reason that only repeats one of them."""
    sides = [squeezed(side) for side in (links[0].left, *(link.right for link in links))]
    own = {squeezed(fact.relation.left), squeezed(fact.relation.right)}
    return own == {sides[0], sides[-1]} if fact.role == "result" else fact.role == "remark" and own <= {*sides}


def _unshadowed(facts: Iterable[PlacedFact]) -> Iterator[PlacedFact]:
    """A definition from outside a proof lapses when its name is defined again, or introduced as an arbitrary one."""
    taken, seen = set[str](), set[str]()
    for each in facts:
        (left, sign, right, _), role, is_general, is_cited, _ = each.fact
        name = squeezed(left.partition("(")[0].removesuffix(r"\left")) if is_name(left) else ""
        defines = name and "=" in sign and sign[0] not in "<>!" and not (len(left) > len(name) and not stems_in(right))
        is_common = len(name) == 1 and name in _COMMON_LETTERS
        if not (defines and is_general and not is_cited and (name in taken or (is_common and name in seen))):
            yield each
        taken |= {name} if defines and role == "definition" else set()
        seen |= {name, *stems_in(right)} if role == "assumption" and not defines else set()


def _bearing(relation: LatexRelation, own: frozenset[str], text: str) -> float:
    """From 0 to 2: how much of one side stands in the step, and how much of both."""
    sides = [side for side in (relation.left, relation.right) if stems_in(side)]
    if not sides:
        return 0
    needed = [(is_name(side) and stems_in(head_of(side))) or stems_in(side) for side in sides]
    best = max(len(stems & own) / len(stems) for stems in needed)
    is_quoted = any(squeezed(side) in text and (len(squeezed(side)) > 3 or is_name(side)) for side in sides)
    return 0 if best < 0.75 else len(stems_of(relation) & own) / len(stems_of(relation)) + is_quoted


def sifted(links: Sequence[LatexRelation], position: int, facts: Sequence[PlacedFact]) -> list[PlacedFact]:
    """For the link at that position. The facts come with the nearest first, and keep that order."""
    text = f"{links[position].left} {links[position].right}"
    own, text = letters_in(text), squeezed(text)
    distinct: dict[tuple[str, ...], PlacedFact] = {}
    for each in facts:
        left, sign, right, _ = each.fact.relation
        if sign in _READ_SIGNS and len(left + right) < _LONGEST_FACT and not _restates(each.fact, links):
            distinct.setdefault((squeezed(left), sign, squeezed(right)), each)
    ranked = list(_unshadowed(distinct.values()))
    worth = {
        each: bearing + each.fact.is_cited + 2 / (3 + k / 2)
        for k, each in enumerate(ranked)
        if not _is_range(each.fact.relation) and (bearing := _bearing(each.fact.relation, own, text))
    }
    others = sorted(worth, key=lambda each: -worth[each])[:_MOST_OTHERS]
    ranges = [each for each in ranked if _is_range(each.fact.relation)]
    direct = [each for each in ranges if stems_of(each.fact.relation) & own]
    reached = own.union(*(stems_of(each.fact.relation) for each in (*others[:4], *direct[:4])))
    indirect = [each for each in ranges if each not in direct and stems_of(each.fact.relation) & reached]
    kept = {*others, *(direct + indirect)[:_MOST_RANGES]}
    return [each for each in ranked if each in kept]


def remote(links: Sequence[LatexRelation], position: int, facts: Iterable[PlacedFact]) -> list[PlacedFact]:
    """Of facts that are not in force, with the nearest first, those that have most to do with the link."""
    text = f"{links[position].left} {links[position].right}"
    own, text, worth = letters_in(text), squeezed(text), dict[PlacedFact, float]()
    for k, each in enumerate(facts):
        left, sign, right, _ = relation = each.fact.relation
        is_readable = sign in _READ_SIGNS and sign not in ("is", "in", "!=") and len(left + right) < _LONGEST_FACT
        if is_readable and (bearing := _bearing(relation, own, text)) >= _LEAST_REMOTE_BEARING:
            sides = {squeezed(left), squeezed(right)}
            if not any(sides == {squeezed(x.left), squeezed(y.right)} for x in links for y in links):
                worth[each] = bearing + each.fact.is_cited + 1 / (2 + k / 20)
    best = {squeezed(each.fact.relation.latex): each for each in sorted(worth, key=worth.__getitem__)}
    return sorted(best.values(), key=lambda each: -worth[each])[:_MOST_REMOTE]


def surroundings(link: LatexRelation, formulas: Sequence[str], position: int) -> tuple[str, ...]:
    """The formulas nearest to that position which share a letter with the link."""
    own = stems_of(link)
    near = range(max(position - _FARTHEST, 0), min(position + _FARTHEST // 8, len(formulas)))
    ranked = (formulas[k] for k in sorted(near, key=lambda k: abs(k - position)))
    useful = (latex for latex in ranked if 3 < len(latex) < _LONGEST_FACT and not own.isdisjoint(stems_in(latex)))
    return tuple(dict.fromkeys(useful))[:_MOST_SURROUNDING]
