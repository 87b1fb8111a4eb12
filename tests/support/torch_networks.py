"""Networks as people write them in PyTorch."""

from itertools import pairwise

import torch


def mlp(sizes, activation=torch.nn.Tanh):
    layers = [part for a, b in pairwise(sizes) for part in (torch.nn.Linear(a, b), activation())]
    return torch.nn.Sequential(*layers[:-1])


class SplineLayer(torch.nn.Module):
    """A KAN layer: B-splines by the Cox-de Boor recursion, beside a SiLU."""

    def __init__(self, inputs, outputs, intervals=5, degree=3):
        super().__init__()
        self.in_features, self.degree = inputs, degree
        grid = torch.arange(-degree, intervals + degree + 1) * (2 / intervals) - 1
        self.register_buffer("grid", grid.expand(inputs, -1).contiguous())
        self.base = torch.nn.Parameter(torch.randn(outputs, inputs) / 4)
        self.weights = torch.nn.Parameter(torch.randn(outputs, inputs, intervals + degree) / 4)

    def forward(self, x):
        grid, z = self.grid, x.unsqueeze(-1)
        bases = ((z >= grid[:, :-1]) & (z < grid[:, 1:])).to(x.dtype)
        for k in range(1, self.degree + 1):
            rising = (z - grid[:, : -(k + 1)]) / (grid[:, k:-1] - grid[:, : -(k + 1)]) * bases[:, :, :-1]
            bases = rising + (grid[:, k + 1 :] - z) / (grid[:, k + 1 :] - grid[:, 1:-k]) * bases[:, :, 1:]
        linear = torch.nn.functional.linear
        return linear(torch.nn.functional.silu(x), self.base) + linear(
            bases.view(x.size(0), -1), self.weights.flatten(1)
        )


class Radial(torch.nn.Module):
    """Gaussian radial basis functions."""

    def __init__(self, inputs, centres):
        super().__init__()
        self.in_features = inputs
        self.centres = torch.nn.Parameter(2 * torch.rand(centres, inputs) - 1)
        self.sharpness = torch.nn.Parameter(torch.ones(centres))
        self.output = torch.nn.Linear(centres, 1)

    def forward(self, x):
        return self.output(torch.exp(-self.sharpness * ((x[:, None, :] - self.centres) ** 2).sum(-1)))
