"""The layout of the dependency graph: each claim stands to the right of the lemmas that it uses."""

from collections import defaultdict
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from lemmacheck.reports.content import EntryView, Reference

NODE_WIDTH, NODE_HEIGHT = 184, 40
_GAP = 56
_COLUMN, _ROW = NODE_WIDTH + _GAP, NODE_HEIGHT + 16


class Node(Struct):
    ref: Reference
    x: int
    y: int


class Edge(Struct):
    path: str
    broken: bool


class Graph(Struct):
    width: int
    height: int
    nodes: list[Node]
    edges: list[Edge]


def lay_out(entries: list[EntryView]) -> list[Graph]:
    """A graph for each connected group of claims, those with a broken step first."""
    refs: dict[str, Reference] = {}
    uses: dict[str, list[str]] = {}
    for entry in entries:
        if entry.lemmas:
            refs |= {ref.id: ref for ref in (*entry.lemmas, entry.ref)}
            uses[entry.ref.id] = [lemma.id for lemma in entry.lemmas]
    graphs = [_graph({name: uses.get(name, []) for name in group}, refs) for group in _connected_groups(uses)]
    return sorted(graphs, key=lambda graph: not any(edge.broken for edge in graph.edges))


def _connected_groups(uses: dict[str, list[str]]) -> list[list[str]]:
    neighbours = defaultdict(list)
    for name, lemmas in uses.items():
        for lemma in lemmas:
            neighbours[lemma].append(name)
            neighbours[name].append(lemma)
    groups, seen = [], set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            group = [start]
            for name in group:
                fresh = [other for other in dict.fromkeys(neighbours[name]) if other not in seen]
                seen.update(fresh)
                group += fresh
            groups.append(group)
    return groups


def _columns(uses: dict[str, list[str]]) -> list[list[str]]:
    sorter = TopologicalSorter(uses)
    # After a cycle the sorter still gives all that does not depend on it. The rest get a column each.
    with suppress(CycleError):
        sorter.prepare()
    columns = []
    while ready := sorter.get_ready():
        columns.append(list(ready))
        sorter.done(*ready)
    placed = {name for column in columns for name in column}
    return columns + [[name] for name in uses if name not in placed]


def _graph(uses: dict[str, list[str]], refs: dict[str, Reference]) -> Graph:
    nodes: dict[str, Node] = {}
    for index, column in enumerate(_columns(uses)):
        # Level with the middle of its lemmas, or as near below that as there is room.
        rows = {name: [nodes[lemma].y // _ROW for lemma in uses[name] if lemma in nodes] for name in column}
        wanted = {name: sum(found) // max(len(found), 1) for name, found in rows.items()}
        row = -1
        for name in sorted(column, key=wanted.__getitem__):
            row = max(row + 1, wanted[name])
            nodes[name] = Node(refs[name], index * _COLUMN + 1, row * _ROW + 1)
    edges = [
        Edge(_path(nodes[lemma], nodes[name]), broken=_is_broken(refs[lemma]))
        for name, lemmas in uses.items()
        for lemma in lemmas
    ]
    width = max(node.x for node in nodes.values()) + NODE_WIDTH + 2
    return Graph(width, max(node.y for node in nodes.values()) + _ROW, list(nodes.values()), edges)


def _is_broken(lemma: Reference) -> bool:
    return lemma.tone in ("bad", "open") or lemma.label == "supported"


def _path(source: Node, target: Node) -> str:
    start, end = source.x + NODE_WIDTH, target.x
    start_y, end_y = source.y + NODE_HEIGHT // 2, target.y + NODE_HEIGHT // 2
    path, y = f"M{start},{start_y}", start_y
    if end - start != _GAP:
        # An edge that skips columns runs between two rows, so that it never seems to touch a claim on its way.
        y = start_y + _ROW // 2
        path += f"{_bend(y - start_y, _GAP)}H{end - _GAP}"
    return f"{path}{_bend(end_y - y, _GAP - 8)}h7m-5,-4l5,4l-5,4"


def _bend(drop: int, width: int) -> str:
    return f"c{width // 2},0 {width // 2},{drop} {width},{drop}"
