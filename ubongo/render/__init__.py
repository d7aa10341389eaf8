"""Pictures and pages: `figure` arranges SVG, `paint` and `solids` draw cells, `values` the rest."""
