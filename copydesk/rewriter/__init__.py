"""Paper B: the transformer that turns tweets into news."""
