#!/usr/bin/env python3
"""Deliver the working folder's rules and the user's preferences."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("SessionStart")
