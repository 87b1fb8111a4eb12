"""What a claim means: from a claims file, a manuscript or a network to the problem that the kernel is asked about."""
