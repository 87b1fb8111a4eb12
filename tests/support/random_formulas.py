"""Random formulas from a grammar.

`shapes` gives for each sort its leaves and its compounds, each list joined by "; ". In a compound, <r> is a hole for
the sort "r".
"""


def random_text(rng, shapes, sort, depth):
    first, *rest = rng.choice(shapes[sort][depth > 0].split("; ")).split("<")
    for piece in rest:
        is_hole = piece[1:2] == ">"
        first += random_text(rng, shapes, piece[0], rng.randrange(depth)) + piece[2:] if is_hole else "<" + piece
    return first
