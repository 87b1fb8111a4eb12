"""An untouched LaTeX document as its displays, their relation links, and the prose between them."""
