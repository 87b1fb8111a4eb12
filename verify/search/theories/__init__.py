"""The search for proofs and counterexamples of claims with sorts. `strategy` is the way in, and `schedule` lists the
methods of every subject."""
