"""Proofs about matrices.

`rewriting` cancels inverses and uses other equations between products, and `equations` proves identities with it.
`forms` turns claims about definiteness, norms and eigenvalues into claims about finitely many vectors, and `spectral`
turns those about one symmetric matrix into sums over its eigenvalues. `facts` has what is plainly true of one term.
"""
