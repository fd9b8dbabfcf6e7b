"""Any model, whatever its kind.

folder       saving and loading; `shipped/` has the built-in models, and `quantising` shrinks them
compress     lines in, shortened lines out
generation   texts in, rewritten texts out
"""
