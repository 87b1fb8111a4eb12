"""The inferences about chance that no row of a table can state, since they look at how a term is built."""
