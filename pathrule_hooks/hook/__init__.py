"""One hook run: payload in, answer out."""
