#!/usr/bin/env python3
"""Deliver what matters for this prompt."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("UserPromptSubmit")
