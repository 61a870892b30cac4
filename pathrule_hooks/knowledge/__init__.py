"""Knowledge files: where they are, what they say and who approved them."""
