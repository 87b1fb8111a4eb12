"""The search for the data of the kernel's reductions. Every goal ends as an ordinary statement for `settle`."""
