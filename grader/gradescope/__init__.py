"""The autograder that Gradescope runs: its zip file, and what runs inside its container."""
