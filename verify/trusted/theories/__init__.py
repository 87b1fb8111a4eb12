"""Sums, chance, suprema, vectors and matrices, reduced to ordinary statements for the kernel.

A claim is refuted by one concrete example (`instances`), and proved by a `deduction`. Deductions work in the *total
reading*, in which every term has a value: 1/0 is 0, and a sum, integral or mean that does not exist has some value that
is still linear in its body. So linearity is free, and positivity needs `finite`. `definedness` translates a claim into
that reading, which is where it is made to show that its own terms exist.
"""
