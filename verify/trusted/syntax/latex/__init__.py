"""LaTeX formulas. They are transcribed to fully bracketed plain text, so that one parser builds every tree."""
