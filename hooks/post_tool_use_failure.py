#!/usr/bin/env python3
"""Deliver what applies to the paths that a failed call named."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("PostToolUseFailure")
