"""What the assignments share whose functions are called one at a time. It is no assignment itself."""
