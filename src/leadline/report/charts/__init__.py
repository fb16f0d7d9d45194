"""Charts and tables as data, and the templates that turn them into HTML and SVG."""
