"""`classify serve`: a model behind HTTP. docs/serving.md has the routes and the limits."""
