#!/usr/bin/env python3
"""Deny a call that breaks a strict rule or goes around approval."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("PreToolUse")
