"""The rows of the benchmark. Each function takes an `Arena` and yields its rows."""
