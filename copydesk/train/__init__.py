"""Running a recipe. The batches and objectives are in each system's own folder.

run           a run's folder: starting it, or resuming it
recipes       every recipe by name
tasks         each system's corpus, first weights, batches and objective, with `editor_start`
loop          the one training loop, with its `checkpoint` and `metrics`
distributed   several processes under torchrun
"""
