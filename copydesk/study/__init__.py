"""Looking at the system itself.

`trace`: `tracing` runs a model, `recorder` keeps its activations and `views` picks what to draw.
`profile`: `profiling` measures the `workloads`; `resources` compiles the Triton `launches`.
`bench`: each of the `races` meets its `peers` in the `arena`, which times them by `measuring`.
`plot`: `plots` draws the curves of training runs, and the benchmark's chart.
"""
