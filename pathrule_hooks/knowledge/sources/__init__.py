"""Where items come from, and how to tell that they have changed."""
