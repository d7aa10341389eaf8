"""Pictures: `figure` arranges pieces of SVG, `paint` draws cells, `values` draws whole values."""

from .values import to_svg

__all__ = ["to_svg"]
