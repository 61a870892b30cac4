#!/usr/bin/env python3
"""Send the rules that a tool call's own hook had no room to print."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("PostToolBatch")
