"""The `pathrule` command, one module for each verb."""
