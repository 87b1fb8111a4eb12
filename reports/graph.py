"""The layout of the dependency graph: a row for each claim, below the lemmas that it uses, with the arrows in a margin.

Rows leave room for titles, and keep the graph narrow however long its chains are.
"""

from itertools import count

from msgspec import Struct

from lemmacheck.reports.content import Node

ROW = 30  # pixels
_LANE, _WIDEST_MARGIN, _HEAD = 9, 120, 12
_ARRIVAL, _DEPARTURE = 11, 20  # how far down a row its arrows come in, and go out


class Edge(Struct):
    path: str
    broken: bool


class Graph(Struct):
    width: int  # of the margin
    nodes: list[Node]
    edges: list[Edge]


class Graphs(Struct):
    broken: Graph | None  # the broken steps, and all that rests on them
    whole: Graph | None  # None if it would be the same


def lay_out(nodes: list[Node]) -> Graphs:
    broken = {node.ref.id for node in nodes if node.is_broken}
    used = {name for node in nodes for name in node.uses}
    affected = [node for node in nodes if (node.is_broken and node.ref.id in used) or not broken.isdisjoint(node.uses)]
    return Graphs(_graph(affected) if affected else None, _graph(nodes) if len(affected) < len(nodes) else None)


def _ordered(nodes: list[Node]) -> list[Node]:
    """Each result comes straight after those of its lemmas that no earlier one needed, which keeps arrows short."""
    waiting, used = {node.ref.id: node for node in nodes}, {name for node in nodes for name in node.uses}
    order: list[Node] = []
    stack: list[str | Node] = [*sorted(waiting, key=used.__contains__)[::-1]]
    while stack:
        if isinstance(top := stack.pop(), Node):
            order.append(top)
        elif node := waiting.pop(top, None):
            stack += [node, *reversed(node.uses)]
    return order


def _graph(nodes: list[Node]) -> Graph:
    order = _ordered(nodes)
    row = {node.ref.id: k for k, node in enumerate(order)}
    users: dict[int, list[int]] = {}
    for k, node in enumerate(order):
        for name in filter(row.__contains__, node.uses):
            users.setdefault(row[name], []).append(k)
    # Each lemma has a lane down to its last user. The shortest are innermost, so that few lines cross.
    spans = {k: range(min(k, *rows), max(k, *rows)) for k, rows in users.items()}
    lanes, taken = dict[int, int](), [set[int]() for _ in order]
    for k in sorted(spans, key=lambda k: len(spans[k])):
        busy = set[int]().union(*(taken[passed] for passed in spans[k]))
        lanes[k] = next(lane for lane in count() if lane not in busy)
        for passed in spans[k]:
            taken[passed].add(lanes[k])
    most = max(lanes.values(), default=0)
    gap = min(_LANE, _WIDEST_MARGIN / (most + 1))
    width = round(_HEAD + gap * most + 4)
    edges = [
        Edge(_path(k, rows, width, round(width - _HEAD - gap * lanes[k], 1)), order[k].is_broken)
        for k, rows in users.items()
    ]
    return Graph(width, order, edges)


def _path(source: int, targets: list[int], right: int, x: float) -> str:
    ends = [target * ROW + _ARRIVAL for target in targets]
    trunk = f"M{right},{source * ROW + _DEPARTURE}H{x + 3}q-3,0 -3,3V{max(ends) - 3}"
    return trunk + "".join(f"M{x},{y - 3}q0,3 3,3H{right - 1}m-4,-3l4,3l-4,3" for y in ends)
