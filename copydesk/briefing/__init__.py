"""From a whole event's posts to a situation report. The model reads; code counts.

Reading order: `report` calls the rest. `wordings` folds the copies, `incidents` and `topics` group
them by their words, `sampling` picks the few that the editor reads at its `desk`, `tolls` follows
the figures, `facts` weighs the rest, `selection` picks the sentences, and `citing` makes the
`brief`.
"""
