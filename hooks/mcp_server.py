#!/usr/bin/env python3
"""Serve MCP over stdio, with the same folders as the hooks."""

import sys

sys.path.append(__file__.rpartition("/")[0])  # -I leaves this folder out

import launcher

launcher.prepare()

from pathrule_hooks.server.stdio import serve  # noqa: E402

serve()
