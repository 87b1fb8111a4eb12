"""Runs one verifier on tasks about networks, each in a fresh fork on one core. `benchmarks/networks.py` drives it.

    python network_verifiers.py NAME SECONDS < tasks.jsonl > results.jsonl

A time is the processor time from opening the files to the answer, with the verifier's imports left out.
"""

import json
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

_PATIENCE = 10  # on the wall clock, as a multiple of the limit, in case a verifier hangs
# Its own for ACAS Xu, with a batch and an attack that suit one core. They are for networks with few inputs.
_ABCROWN_SETTINGS = {
    "general__complete_verifier": "bab",
    "bab__branching__input_split__enable": True,
    "bab__branching__input_split__reorder_bab": True,
    "bab__clip_n_verify__clip_input_domain__enabled": True,
    "solver__bound_prop_method": "crown",
    "solver__batch_size": 1024,
    "attack__pgd_steps": 30,
}
_NEVER = 10_000  # seconds, for a verifier's own limit on the wall clock


def target(x, library):
    return library.sin(x.sum(1, keepdim=True)) * library.exp(-(x[:, :1] ** 2) / 2) + x[:, -1:] ** 2 / 2


def lemmacheck():
    import numpy  # noqa: F401
    import onnx  # noqa: F401

    from lemmacheck.verify import Claim, Paper
    from lemmacheck.verify.results.check import Options, check_task
    from lemmacheck.verify.run.sources import from_file, from_paper
    from lemmacheck.verify.search.sampling import floats  # noqa: F401
    from lemmacheck.verify.search.tactics.networks import peaks, propagation  # noqa: F401
    from lemmacheck.verify.trusted.claims.networks import onnx_graph  # noqa: F401
    from lemmacheck.verify.trusted.syntax.reading import parse_term

    parse_term("1")  # loads the grammar

    def run(task):
        if "property" in task:
            (claim,) = from_file(Path(task["property"]), {"g": task["model"]}).tasks
            return {"proved": "holds", "refuted": "fails"}.get(check_task(claim, {}, Options(_NEVER)).verdict)
        count = task["inputs"]
        total = " + ".join(f"x[{k + 1}]" for k in range(count))
        show = f"abs(g(x) - sin({total})*exp(-x[1]^2/2) - x[{count}]^2/2) <= C"
        error = Claim("error", show=show, given=f"x in [-1, 1]^{count}", constant="C")
        (claim,) = from_paper(Paper([error], networks={"g": task["model"]})).tasks
        best = check_task(claim, {}, Options(_NEVER, digits=3)).best
        return best and [best.lower, best.upper]

    return run


def _module(torch, onnx, path):
    """A chain of dense layers and activations, as a torch module."""
    graph = onnx.load(path).graph
    weights = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    layers = []
    for node in graph.node:
        held = [weights[name] for name in node.input if name in weights]
        if node.op_type in ("Gemm", "MatMul"):
            matrix = held[0] if any(each.name == "transB" and each.i for each in node.attribute) else held[0].T
            layers.append(torch.nn.Linear(matrix.shape[1], matrix.shape[0]))
            layers[-1].weight.data, layers[-1].bias.data = matrix, held[1] if held[1:] else torch.zeros(len(matrix))
        elif node.op_type == "Add":
            layers[-1].bias.data += held[0]
        elif node.op_type != "Flatten" and not (node.op_type == "Sub" and not held[0].any()):
            layers.append({"Relu": torch.nn.ReLU, "Tanh": torch.nn.Tanh, "Gelu": torch.nn.GELU}[node.op_type]())
    return torch.nn.Sequential(*layers)


def abcrown():
    import arguments  # of abcrown, whose import has put it on the path
    import onnx
    import torch
    from abcrown import ABCrownSolver, ConfigBuilder, VerificationSpec, input_vars, output_vars

    torch.set_num_threads(1)
    arguments.Config["general"]["device"] = "cpu"  # a property is read before the solver's own settings apply

    class Error(torch.nn.Module):
        def __init__(self, network):
            super().__init__()
            self.network = network

        def forward(self, x):
            return self.network(x) - target(x, torch)

    def run(task):
        module = _module(torch, onnx, task["model"])
        if "property" in task:
            spec = VerificationSpec.build_spec(vnnlib_path=task["property"], input_shape=[-1, module[0].in_features])
        else:
            x, y, bound, module = input_vars(task["inputs"]), output_vars(1), float(task["bound"]), Error(module)
            within, small = (x >= -1.0) & (x <= 1.0), (y[0] < bound) & (y[0] > -bound)
            spec = VerificationSpec.build_spec(
                input_vars=x, output_vars=y, input_constraint=within, output_constraint=small
            )
        settings = _ABCROWN_SETTINGS | {"bab__branching__method": "naive" if "property" in task else "sb"}
        config = ConfigBuilder.from_defaults().set(general__device="cpu", bab__timeout=_NEVER, **settings)
        status = ABCrownSolver(spec, module, config=config).solve().status
        return "fails" if "unsafe" in status else "holds" if "safe" in status or status == "verified" else None

    return run


def nnenum():
    from nnenum.nnenum import main

    def run(task):
        with tempfile.TemporaryDirectory() as folder:
            sys.argv[1:] = task["model"], task["property"], str(_NEVER), f"{folder}/answer", "1"
            main()
            return {"holds": "holds", "violated": "fails"}.get(Path(folder, "answer").read_text().strip())

    return run


def marabou():
    from maraboupy import Marabou

    def run(task):
        network = Marabou.read_onnx(task["model"])
        answer = network.solve(propertyFilename=task["property"], options=Marabou.createOptions(verbosity=0))[0]
        return {"unsat": "holds", "sat": "fails"}.get(answer)

    return run


def _in_a_fork(verifier, task, seconds):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            os.setpgrp()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            signal.alarm(_PATIENCE * seconds)
            run, started = verifier(), time.process_time()
            signal.setitimer(signal.ITIMER_PROF, seconds)
            answer = run(task)
            os.write(writer, json.dumps({"answer": answer, "seconds": time.process_time() - started}).encode())
        except Exception:
            sys.excepthook(*sys.exc_info())
            os.write(writer, json.dumps({"answer": None, "seconds": seconds, "crashed": True}).encode())
        finally:
            os._exit(0)
    os.close(writer)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
    os.killpg(child, signal.SIGKILL)  # nnenum leaves a helper behind
    os.waitpid(child, 0)
    with os.fdopen(reader) as said:
        return json.loads(said.read() or json.dumps({"answer": None, "seconds": seconds}))


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    verifier = {each.__name__: each for each in (lemmacheck, abcrown, nnenum, marabou)}[sys.argv[1]]
    if verifier in (lemmacheck, abcrown):
        verifier()  # the others start threads as they load, which a fork would lose
    for line in sys.stdin.read().splitlines():
        print(json.dumps(_in_a_fork(verifier, json.loads(line), int(sys.argv[2]))), flush=True)
