"""What differs between hook clients: payloads, transcripts and settings."""
