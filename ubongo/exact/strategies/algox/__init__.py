"""algox."""
