"""Proofs about inner products and Euclidean norms, in every dimension at once.

`gram` reads a goal and the facts as linear forms in inner products, whose coefficients are rational functions of the
`parameters`. `multipliers` finds a weight for each fact so that a sum of `squares` is left, and `weighing` writes that
down for the kernel. `lengths` deals with norms that are not squared.
"""
