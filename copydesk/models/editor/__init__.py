"""The editor, shipped as `write`: one transformer whose style picks the job.

Reading order: `model` and `critic`; `bart` for the first weights; `deletion` and `shortening` for
`compress`; `posts` for what it reads and writes of a post; `checks` for what no output may do.
"""
