"""Our models rebuilt on other libraries, with the same weights: rivals and oracles."""
