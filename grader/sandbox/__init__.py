"""Confinement and limits for compilers and programs."""
