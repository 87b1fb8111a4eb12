"""A whole run: where its claims come from, the order in which they are checked, and the gate."""
