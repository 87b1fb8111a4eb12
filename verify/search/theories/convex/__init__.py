"""Proofs about convex, smooth and Lipschitz functions, and about the methods that minimise them.

`functions` offers the inequalities that their properties give between the points at hand, which the subject `vectors`
then weighs. `minimisers` turns a minimum into its first-order condition, and `rates` finds a potential that falls.
"""
