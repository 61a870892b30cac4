"""Stand-ins for imports that a hook cannot afford."""
