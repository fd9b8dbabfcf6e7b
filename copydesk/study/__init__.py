"""Looking at the system itself: benchmarks and their peers."""
