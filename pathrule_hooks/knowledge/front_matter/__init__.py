"""Front matter as people write it, which is seldom valid YAML."""
