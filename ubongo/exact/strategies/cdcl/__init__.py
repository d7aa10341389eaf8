"""cdcl."""
