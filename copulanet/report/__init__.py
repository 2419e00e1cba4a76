"""Pictures of a result: one drawing of the graph, as SVG, in report.html and in Matplotlib."""
