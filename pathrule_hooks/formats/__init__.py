"""Other tools' instruction files: importing them and compiling to them."""
