"""Five-card draw against a dealer, for even money."""
