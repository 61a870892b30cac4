#!/usr/bin/env python3
"""Note that the model ran, so the turn's delivery arrived."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.run("Stop")
