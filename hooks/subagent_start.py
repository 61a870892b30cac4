#!/usr/bin/env python3
"""Give a subagent its own copy of the rules."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("SubagentStart")
