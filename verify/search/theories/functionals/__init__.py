"""One method for finite sums, series, integrals and means: what holds at every point holds for the whole.

`lifting` takes that step. `linearising` chooses what to show at a point so that the goal follows, and `comparing`
relates the functionals that a goal holds to each other."""
