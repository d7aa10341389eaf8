"""Puts a solved deck into a form for others to use: a print-and-play set, or JSON.

Read `printing.py` first. It has `to_html`, which makes one of three documents: a set to play with,
the boards alone for proofreading, or the booklet of puzzles in `booklet.py`. A set takes its first
page from `instructions.py`, its boards from `board_pages.py`, and its tiles to cut out from
`cut_outs.py`. `export.py` stands apart, and has `export_deck`.
"""
