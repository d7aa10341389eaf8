"""A whole exact-cover library, which knows nothing of tiles.

Read `problem/exact_cover.py` first for what a problem is, and then `search.py` for how one is
counted or listed. A search runs on one of the `backends/`. The default one lets several
`strategies/` take turns, under the scheduler in `portfolio/`. `parallel/` splits a long search into
jobs, by its `symmetry/` or to share it out. The other files build on `search.py`: least costs,
seeded solutions, diagrams, checkpoints and proofs.
"""
