"""An exact-cover library that knows nothing of tiles: problems, jobs, a runner and backends."""
