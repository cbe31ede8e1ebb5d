"""deckgrader: builds, runs and judges submissions, and reports on them."""
