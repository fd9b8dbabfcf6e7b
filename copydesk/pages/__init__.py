"""Self-contained HTML pages, each in the same `frame`.

`trace` shows a model's activations. `brief` shows a situation report, with `brief_charts`, and
`brief_text` gives the same report as plain text.
"""
