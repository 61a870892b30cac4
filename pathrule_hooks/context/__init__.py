"""Making a task and answering it, for hooks, MCP and the command line alike."""
