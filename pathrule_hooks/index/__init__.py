"""The cache that makes knowledge quick to search. It can always be deleted."""
