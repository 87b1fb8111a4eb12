"""Templates (parametric families of functions) and the samples that they fit, in exact arithmetic."""
