"""Backends: an `ExactCover` goes in, and option numbers come out."""
