"""The games that a submission plays."""
