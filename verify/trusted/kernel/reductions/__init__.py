"""From problems that speak of unknown constants and arbitrary functions to ordinary statements."""
