"""The trusted base: the only code that can make the verdicts proved, refuted and ill-posed. Start at `core`."""
