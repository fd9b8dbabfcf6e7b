"""Text before any model sees it. No torch.

Input: `files` (lines), `groups` (of lines), `wrapping` (broken lines) and `exports/` (of posts).
Units: `tokens` for the compressors, `words` for the rewriter, `tree` for parses, and `vocabulary`.
Output: `budget` (what `compress` is asked for), `diff` and `visible`.
"""
