"""The teacher of the pruner: from a dependency tree to an outline for each style.

`outlines` puts the steps together. `reshape` gives the parents, `ties` the ties, `worth` the worth
and `headlines` the verbs' forms. They draw on counts (`usage`) and a sentence encoder (`salience`).
"""
