"""Searches that know of tiles: from a puzzle to an exact cover, and from its solutions to covers.

Read `solving.py` first, which has `solve`, `count` and `covers`, and then `subjects.py`, which
hands a puzzle to the exact-cover library. `encoding/` makes the problem, and `symmetry/` uses the
puzzle's symmetries. The other files can be read in any order:

    challenges.py      `generate_challenge`, which uses the next three
    drawing.py         a seeded cover that is the same on every backend
    holes.py           which of its tiles to lift
    remainders.py      what is left once some tiles are laid
    levels.py          a booklet's challenges, which rise in level
    grading.py         the estimate behind `difficulty`
    cheapest.py        `cheapest`
    cover_sets.py      `cover_set`
    hints.py           `can_finish` and `hint`
    proofs.py          `refute`
    survey.py          `survey` and `survey_many`
    problem_files.py   no search: it tells a file of DLX text from a region or a deck
"""
