"""The teacher of the pruner: from a dependency tree to an outline for each style."""
