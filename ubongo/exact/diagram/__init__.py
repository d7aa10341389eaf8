"""All the covers at once: the frontier search's graph, kept as a decision diagram."""
