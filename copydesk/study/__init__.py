"""Looking at the system itself: traces, profiles, plots of runs, and the benchmark."""
