"""Installed launchers import `main` from here until `pathrule install` replaces them."""

from pathrule_hooks.hook.launch import main

__all__ = ["main"]
