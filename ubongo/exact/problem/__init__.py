"""`ExactCover`: reading it, DLX text, and problems that are made from another."""
