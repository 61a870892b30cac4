"""From a task to the Agent IR and its block. Pure: no client and no I/O."""
