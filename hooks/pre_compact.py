#!/usr/bin/env python3
"""Forget what the context is about to lose."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("PreCompact")
