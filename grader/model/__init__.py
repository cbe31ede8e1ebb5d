"""The data that every layer shares: findings, results, messages and errors."""
