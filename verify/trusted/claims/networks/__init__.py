"""Networks as functions in claims: each becomes a definition whose weights are exact rationals."""
