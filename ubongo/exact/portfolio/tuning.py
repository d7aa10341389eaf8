"""The numbers that steer a search. Any positive values give the right answer, sooner or later.

Each is annotated with its unit, and with the row of benchmarks/workloads.py that suffers without
it. benchmarks/tuning.py measures by how much, and needs a line for each number here. A strategy
may also keep a number of its own as a named constant, which the tests then do not vary. Its price
must be here, or the property tests would never reach it.

The price of a set-up is the set-up budget at which it is taken. The price of a prover's attempt,
or of CDCL, is the work that the search must have done first. `scheduler.py` explains both.
"""

from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Tuning:
    """The values that every built-in backend uses. Tests and benchmarks make others."""

    # THE SCHEDULER

    # A turn must outweigh the scheduler's own cost, but a long first turn would keep a better
    # strategy from a small problem.
    shortest_turn: Annotated[float, "work", "dominoes_8x8"] = 12_000

    # A kernel sees neither Ctrl-C nor a time limit, so a turn must be over in time to notice them.
    longest_turn: Annotated[float, "work", "time_limit"] = 2_000_000

    # The leader's turn is at most this many times its work so far, and a set-up is made again only
    # on a scale that is this many times larger. So each is repeated only a few times.
    growth: Annotated[float, "times", "pentominoes_10x6"] = 4

    # A strategy that does not lead gets this share of the work, in case the guesses are wrong.
    # It is small because that work is mostly wasted.
    trailing_share: Annotated[float, "share", "bricks_6x6x6"] = 1 / 64

    # It gets this share instead where a lucky find may end the search, since the size of a tree
    # says little about when its first solutions come.
    lucky_share: Annotated[float, "share", "solve_kakuro_25/4"] = 1 / 5

    # An early guess at the work ahead is wild, so the set-up budget believes it only up to this
    # many times the work so far.
    trust: Annotated[float, "times", "list_6x10"] = 24

    # When one solution is enough, the search mostly ends long before its tree does, so that guess
    # is believed less.
    first_solution_trust: Annotated[float, "times", "solve_sudoku_36/0"] = 2

    # A set-up may well be of no use, so its price is this many times the work that it takes.
    setup_markup: Annotated[float, "times", "calendar"] = 3

    # ORDERS OF THE ITEMS, AND THE SCAN

    # Where states merge, the order decides how many there are. So the search for a better order
    # gets up to this share of the set-up budget.
    order_share: Annotated[float, "share", "tree_matchings_7"] = 1 / 5

    # That search stops at this many times the work at which it last found a better order, since
    # the best so far is then unlikely to be beaten soon.
    order_patience: Annotated[float, "times", "long_bars_5x42"] = 6

    # An order's spread is only a rough guide, and new tables are dear. So the scan builds them
    # only for a spread that is lower by this much than any that it has tried.
    spread_margin: Annotated[float, "bits", "y_pentominoes_10x20"] = 1

    # The scan moves to a new order only if a sample there expects less than this share of the
    # work that is left, because the least of several samples flatters.
    switch_margin: Annotated[float, "share", "y_pentomino_15x15"] = 0.75

    # An order with no better spread may still have a smaller tree, so the scan samples a few.
    # The first costs this much, the second twice as much, and so on.
    other_order_price: Annotated[float, "work", "one_sided_pentominoes_3x30"] = 600_000

    # ESTIMATES OF A TREE

    # The part of the tree that MRV has seen tends to flatter it. So until it takes a sample, it
    # expects at least this many times the work that its best rival does.
    mrv_handicap: Annotated[float, "times", "y_pentominoes_10x20"] = 3

    # A new scan has no path to guess from, so it takes a sample of this much work at once.
    first_sample: Annotated[float, "work", "one_sided_pentominoes_3x30"] = 50_000

    # Later samples only choose between strategies, which is worth their cost in a long search.
    sample_price: Annotated[float, "work", "n_pentacubes_5x5x5"] = 2_000_000

    # They take this share of the set-up budget, so the longer the search, the surer the choice.
    sample_share: Annotated[float, "share", "n_pentacubes_5x5x5"] = 1 / 100

    # The wide kernel is hoped to be at most this many times as fast as MRV on the same tree. It is
    # not set up where even that would leave it behind the leader.
    wide_gain: Annotated[float, "times", "pentominoes_3x4x5"] = 6

    # SWEEPS

    # States may merge although nothing has shown it yet, so a long search tries a sweep anyway.
    blind_sweep_price: Annotated[float, "work", "six_cell_bars_18x18"] = 2_000_000

    # The caller may know a better order than ours. Once the first sweep and the search for its
    # order have done this much work, a second one tries the items as they were given.
    second_sweep_after: Annotated[float, "work", "long_bars_3x60"] = 360_000

    # A young sweep is still narrow, so its guess is too low. The second sweep is the younger, and
    # its guess is multiplied by this, so that it leads only if it is well ahead.
    second_sweep_handicap: Annotated[float, "times", "l_pentominoes_10x15"] = 3

    # A memo or a sweep gets this much work to show that states merge. Until then a search is not
    # split or sent to the GPU, either of which would lose that gain.
    memo_trial: Annotated[float, "work", "threads_six_cell_bars"] = 2_000_000

    # CDCL AND THE PROVERS

    # CDCL's steps are dear, so it waits this long for the plain search to find an easy solution.
    cdcl_price: Annotated[float, "work", "solve_tetrominoes_40x40"] = 20_000

    # CDCL restarts after this many dead ends, or a multiple of them, so that an early mistake does
    # not hold it for long.
    restart_unit: Annotated[float, "dead ends", "solve_coloring_400/3"] = 40

    # CDCL cannot guess its own work, but where it wins, it mostly wins by far. So it is advanced
    # this share of the work that the leader expects. Until that is spent, it has one of the next
    # two shares.
    cdcl_advance: Annotated[float, "share", "solve_three_sat_150/0"] = 1 / 5

    # If the leader is MRV, CDCL may earn nearly all the work, since it searches the same tree and
    # also learns from it.
    cdcl_share: Annotated[float, "share", "solve_latin_30/0"] = 0.9

    # It gets this while it learns little. It gets no more beside a scan, since that has another
    # tree and may well be lucky in it.
    least_cdcl_share: Annotated[float, "share", "solve_two_mutilated_boards"] = 0.4

    # A parity argument is cheap, and ends many a search that would never end, so it comes early.
    parity_price: Annotated[float, "work", "tetrominoes_10x10"] = 60_000

    # A linear programme refutes fewer problems than parity does, and takes longer, so it is later.
    lp_price: Annotated[float, "work", "solve_pigeons_30"] = 1_000_000

    # It gets this share of the work while it is far from a solution in fractions, and less as it
    # comes near to one, since then it has nothing to prove.
    lp_share: Annotated[float, "share", "hint_for_brickwork"] = 1 / 4

    # CP-SAT is the slowest to start, so it is the last resort.
    cpsat_price: Annotated[float, "work", "solve_latin_30/0"] = 100_000_000

    # SPLITTING A SEARCH INTO JOBS

    # Each job has a set-up of its own, of about this much work, which a split must make up for.
    job_price: Annotated[float, "work", "calendar"] = 150_000

    # A split throws away the work so far, so this many times that much must still lie ahead.
    split_gain: Annotated[float, "times", "any_tetrominoes_6x6"] = 2.5

    # A search for one solution is hopeless if it expects more than this many times its work so far.
    # It is not split then, which would make CDCL forget what it has learnt.
    hopeless: Annotated[float, "times", "solve_y_pentominoes_15x15"] = 100

    # A problem with no region may have symmetries too. The search for them gets this share of the
    # work at first, and more once it has found some.
    symmetry_share: Annotated[float, "share", "steiner_13"] = 1 / 8

    # A job's set-up holds the GIL, so less work than this is not shared among threads.
    thread_price: Annotated[float, "work", "threads_soma"] = 6_000_000

    # Jobs differ in length. With this many for each worker, the workers end at about one time.
    jobs_per_worker: Annotated[float, "jobs", "threads_queens_14"] = 4

    # A job that expects less work than this is not split again, as its parts would cost too much
    # to set up, send and store.
    shortest_job: Annotated[float, "work", "checkpoint_6x10"] = 20_000_000
