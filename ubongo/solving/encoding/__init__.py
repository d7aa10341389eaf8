"""Turns a puzzle into an exact-cover problem, and a solution's option numbers back into placements.

Read `encode.py` first: it has a worked example, and the `Encoding` that the rest of the library
uses. That numbers the region's cells with `cells.py`, finds every placement with `stencils.py`, and
builds the problem's arrays with `problems.py`. `encoded.py` has the public function `encode`.
`area.py` rules out a puzzle by the sizes of its tiles, so that it need not be encoded at all.
"""
