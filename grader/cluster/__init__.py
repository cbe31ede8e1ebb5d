"""Grading on other machines, through Dask distributed."""
