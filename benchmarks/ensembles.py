"""Times an ensemble of 1-3-1 tanh networks, trained much as in the small-networks paper, against torch.bmm loops.

    python benchmarks/ensembles.py [--runs 1000] [--device cpu|cuda] [--threads 1]

All fit abs(x) on 500 points: 25 epochs of SGD on the mean absolute error, with rollback. All use single
precision, as Keras does; lemmacheck is also timed in double, its default. Each side is warmed up first.
"""

import argparse
from functools import partial
from time import perf_counter

import torch

from lemmacheck.numerics.training.protocol import Protocol
from lemmacheck.numerics.training.runs import train

POINTS, EPOCHS = 500, 25
READINGS = (1, 1e-2), (32, 1e-3)


def hidden_and_output(weights, x):
    w1, b1, w2, b2 = weights
    hidden = torch.baddbmm(b1, x, w1).tanh_()
    return hidden, torch.baddbmm(b2, hidden, w2)


def by_autograd(weights, x, y):
    with torch.enable_grad():
        leaves = [w.detach().requires_grad_() for w in weights]
        return torch.autograd.grad((hidden_and_output(leaves, x)[1] - y).abs().mean(1).sum(), leaves)


def by_hand(weights, x, y):
    hidden, output = hidden_and_output(weights, x)
    top = (output - y).sign_() / x.shape[1]
    below = torch.bmm(top, weights[2].mT) * (1 - hidden * hidden)
    return torch.bmm(x.mT, below), below.sum(1, keepdim=True), torch.bmm(hidden.mT, top), top.sum(1, keepdim=True)


@torch.no_grad()
def bmm_loop(gradients, x, runs, batch, rate, epochs):
    x = x.float()
    y, everywhere = x.abs(), x.expand(runs, -1, -1)
    weights = [x.new_zeros(runs, *shape) for shape in ((1, 3), (1, 3), (3, 1), (1, 1))]
    for matrix in weights[::2]:
        matrix.uniform_(-(1.5**0.5), 1.5**0.5)

    def errors():
        return (hidden_and_output(weights, everywhere)[1] - y).abs().mean(1, keepdim=True)

    best = errors()
    rates, left = torch.full_like(best, rate), torch.full_like(best, epochs)
    while left.any():
        before, order = [w.clone() for w in weights], torch.rand(runs, POINTS, device=x.device).argsort(1)
        for inputs, wanted in zip(x[order].split(batch, 1), y[order].split(batch, 1), strict=True):
            for w, gradient in zip(weights, gradients(weights, inputs, wanted), strict=True):
                w.addcmul_(rates, gradient, value=-1)
        after, is_least = errors(), rates < 1.001e-10
        kept = (left > 0) & ((after < best) | (is_least & (after == best)))
        weights[:] = [torch.where(kept, w, old) for w, old in zip(weights, before, strict=True)]
        best, rates = torch.where(kept, after, best), torch.where(kept, rates, (rates / 10).clamp(min=1e-10))
        left = torch.where(kept, left - 1, torch.where(is_least, 0, left))
    return best


def ours(precision, x, runs, batch, rate, epochs):
    protocol = Protocol(
        optimiser="sgd", epochs=epochs, batch=batch, rate=rate, loss="mae", rollback=True, precision=precision
    )
    model = train("mlp:1-3-1:tanh", x, x.abs(), protocol, runs=runs, device=x.device.type)
    return model.losses(x.to(model.weights), x.abs(), "mae")


def timed(method, x, runs, batch, rate):
    """The best time of up to three, and the median error, whose reading waits for the GPU."""
    method(x, runs, batch, rate, 1).median().item()
    times = []
    while len(times) < 3 and sum(times) < 5:
        started = perf_counter()
        error = method(x, runs, batch, rate, EPOCHS).median().item()
        times.append(perf_counter() - started)
    return min(times), error


def compare_with_the_cpu(x):
    for batch, rate in READINGS:
        ours_there, ours_here = (ours("double", points, 1000, batch, rate, EPOCHS).cpu() for points in (x, x.cpu()))
        gaps = (ours_there - ours_here).abs()
        print(
            f"Batch {batch}: of 1,000 runs in double, {(gaps < 1e-9).sum()} end within 1e-9 of their error on the CPU."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(0)
    x = torch.linspace(-1, 1, POINTS, dtype=torch.float64, device=options.device)[:, None]
    methods = [
        partial(ours, "single"),
        partial(ours, "double"),
        partial(bmm_loop, by_autograd),
        partial(bmm_loop, by_hand),
    ]
    print("| Batch, rate | lemmacheck | in double | bmm with autograd | bmm with gradients by hand | Median errors |")
    print("| --- | --- | --- | --- | --- | --- |")
    for batch, rate in READINGS:
        times, errors = zip(*(timed(method, x, options.runs, batch, rate) for method in methods), strict=True)
        peers = " | ".join(f"{seconds:.3g} s ({seconds / times[0]:.3g}x)" for seconds in times[1:])
        print(f"| {batch}, {rate:g} | {times[0]:.3g} s | {peers} | {', '.join(f'{e:.3f}' for e in errors)} |")
    if x.is_cuda:
        print(torch.cuda.get_device_name())
        compare_with_the_cpu(x)


if __name__ == "__main__":
    main()
