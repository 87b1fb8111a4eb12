"""PEPit's side of worst_cases.py. For a number of steps, it prints each method's value and CPU time as JSON."""

import json
import sys
from time import process_time

from PEPit import PEP
from PEPit.functions import SmoothConvexFunction, SmoothFunction, SmoothStronglyConvexFunction
from PEPit.primitive_steps import proximal_step

STEP = {"long steps": 1.5}
SHARE = {"acceleration": lambda k: k / (k + 3), "constant momentum": lambda k: 0.5}
STRONGLY_CONVEX = ("strongly convex descent", "constant momentum")
NAMES = [
    *("gradient descent", "long steps", "last gradient", "strongly convex descent", "nonconvex descent"),
    *("implicit steps", "heavy ball", "acceleration", "constant momentum"),
]


def iterates(name, f, x, n):
    points, y = [x, x], x
    for k in range(n):
        if name == "implicit steps":
            new = proximal_step(x, f, 1)[0]
        elif name == "heavy ball":
            new = x + (k * (x - points[-2]) - f.gradient(x)) / (k + 2)
        else:
            new = y - STEP.get(name, 1) * f.gradient(y)
        x, y = new, new + SHARE[name](k) * (new - x) if name in SHARE else new
        points.append(x)
    return points[1:]


def worst_case(name, n):
    started, problem = process_time(), PEP()
    if name in STRONGLY_CONVEX:
        f = problem.declare_function(SmoothStronglyConvexFunction, L=1, mu=0.1)
    else:
        f = problem.declare_function(SmoothFunction if name == "nonconvex descent" else SmoothConvexFunction, L=1)
    first, *_, last = points = iterates(name, f, problem.set_initial_point(), n)
    if name == "nonconvex descent":
        problem.set_initial_condition(f(first) - f(last) <= 1)
        for x in points:
            problem.set_performance_metric(f.gradient(x) ** 2)
    elif name == "last gradient":
        problem.set_initial_condition(f(first) - f(f.stationary_point()) <= 1)
        problem.set_performance_metric(f.gradient(last) ** 2)
    else:
        z = f.stationary_point()
        problem.set_initial_condition((first - z) ** 2 <= 1)
        problem.set_performance_metric((last - z) ** 2 if name == "strongly convex descent" else f(last) - f(z))
    return problem.solve(solver="CLARABEL", verbose=0), process_time() - started


for n in (2, 7):
    worst_case(NAMES[0], n)
print(json.dumps({name: worst_case(name, int(sys.argv[1])) for name in NAMES}))
