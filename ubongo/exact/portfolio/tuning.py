"""Every number that steers a search. Any positive ones give the right answer, sooner or later.

Each has its unit, and the row of benchmarks/workloads.py that suffers without it, as
benchmarks/tuning.py shows. A price is the work that must be at stake, or for an attempt, be done.
"""

from dataclasses import dataclass
from typing import Annotated as With


@dataclass(frozen=True)
class Tuning:
    # A turn outweighs the scheduler's own cost, and is over in time to see Ctrl-C.
    shortest_turn: With[float, "work", "dominoes_8x8"] = 12_000
    longest_turn: With[float, "work", "time_limit"] = 2_000_000
    # Of the leader's turns; and of the stake, before a set-up is made again.
    growth: With[float, "times", "pentominoes_10x6"] = 4
    # For one that does not lead: usually, and where a lucky find may end the search.
    trailing_share: With[float, "share", "bricks_6x6x6"] = 1 / 64
    hunting_share: With[float, "share", "solve_kakuro_25/4"] = 1 / 5
    # How far past the work so far a guess is believed: usually, and when one solution is enough.
    trust: With[float, "times", "list_6x10"] = 24
    hunting_trust: With[float, "times", "solve_tetrominoes_40x40"] = 4
    # A set-up's price over its own work, for it may well be of no use.
    setup_markup: With[float, "times", "calendar"] = 3

    # Where states may merge, orders get this much of the stake, for as long as they improve.
    order_share: With[float, "share", "tree_matchings_7"] = 1 / 5
    order_patience: With[float, "times the work to the last gain", "long_bars_5x42"] = 12
    # A scan starts afresh if a spread is better by this, and then a sample by this.
    order_doubt: With[float, "bits", "y_pentominoes_10x20"] = 1
    switch_margin: With[float, "share", "y_pentomino_15x15"] = 0.75
    # It also samples orders of no better spread.
    other_order_price: With[float, "work", "one_sided_pentominoes_3x30"] = 600_000
    # Against a guess that flatters: MRV's before its sample, and a second sweep's.
    doubt: With[float, "times", "t_tetrominoes_16x16"] = 3
    first_sample: With[float, "work", "one_sided_pentominoes_3x30"] = 50_000
    sample_price: With[float, "work", "n_pentacubes_5x5x5"] = 2_000_000
    sample_share: With[float, "share", "n_pentacubes_5x5x5"] = 1 / 100
    # The most that batches are hoped to gain on MRV's guess.
    wide_gain: With[float, "times", "pentominoes_3x4x5"] = 6
    # A sweep with no sign that states merge; a second in the caller's order; and a rewriting.
    blind_sweep_price: With[float, "work", "six_cell_bars_18x18"] = 2_000_000
    second_sweep_after: With[float, "work", "long_bars_3x60"] = 360_000
    rewrite_share: With[float, "share", "graphs_of_degree_2_or_3"] = 1 / 16

    # Learning gets its larger share while the leader expects so many times the work so far.
    learning_price: With[float, "work", "solve_y_pentominoes_15x20"] = 40_000
    restart_unit: With[float, "dead ends", "solve_coloring_400/3"] = 20
    learning_share: With[float, "share", "solve_sudoku_25/1"] = 0.9
    scan_share: With[float, "share", "solve_y_pentominoes_15x15"] = 0.4  # If a scan leads.
    hopeless: With[float, "times", "solve_y_pentominoes_15x15"] = 100
    parity_price: With[float, "work", "tetrominoes_10x10"] = 60_000
    lp_price: With[float, "work", "solve_pigeons_30"] = 10_000_000
    cpsat_price: With[float, "work", "solve_latin_30/0"] = 60_000_000

    # What a job's set-up costs; and what a split must have ahead of it, over what it wastes.
    job_price: With[float, "work", "calendar"] = 150_000
    split_gain: With[float, "times", "any_tetrominoes_6x6"] = 2.5
    # The most work that it takes for a sign that states merge.
    memo_trial: With[float, "work", "threads_six_cell_bars"] = 2_000_000
    # Less is not shared among threads. A job is a small part of a worker's work, within bounds.
    thread_price: With[float, "work", "threads_soma"] = 6_000_000
    jobs_per_worker: With[float, "jobs", "threads_queens_14"] = 4
    shortest_job: With[float, "work", "checkpoint_6x10"] = 20_000_000
