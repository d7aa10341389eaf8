"""Files and JSON forms: reading values from them, and writing values to them. It needs no solver.

Files are read as people really save them. A reader collects all of a file's mistakes in a
`Mistakes`, and reports them at once. Read `tiles.py` first: it is the shortest such reader.

- `tiles.py` and `deck.py` read TOML, through `document.py` and `toml_syntax.py`.
- `plain.py` reads region files and problem files, and `region_file.py` a region with clues.
- `tile_lists.py` reads a list of tile names, as a deck or a problem file has it.
- `burrtools.py` reads BurrTools files, through `burrtools_xml.py` and `colored_cubes.py`.
- `json_write.py` and `json_read.py` have `to_data` and `from_data`, and `json_types.py` has
  the types of the forms.
"""
