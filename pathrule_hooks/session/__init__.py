"""Where launchers of release 0.1.0 start a hook."""
