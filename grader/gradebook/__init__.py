"""Results, marks, lateness and exports."""
