"""Pictures: `figure` arranges pieces of SVG, `paint` draws cells, `values` draws whole values."""
