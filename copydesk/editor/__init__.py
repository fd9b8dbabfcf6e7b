"""The editor, shipped as `write`: one transformer whose style picks the job.

Reading order: `model` and `critic`; `bart` for the first weights; `checks` for what none may write.
For `compress`: `deletion`, `shortening`, `proposals` and `lines`. For news: `posts` and `answers`.
"""
