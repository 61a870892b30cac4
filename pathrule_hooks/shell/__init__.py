"""Shell text to commands, paths and writes. Pure."""
