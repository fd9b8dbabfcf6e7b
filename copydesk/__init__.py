"""copydesk rewrites text as a copy desk does, and learns to from unpaired text."""
