"""One hook run: the task, the ledger and the guard."""
