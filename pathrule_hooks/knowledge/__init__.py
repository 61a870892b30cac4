"""Reading knowledge: what kinds there are, where items come from and what they say."""
