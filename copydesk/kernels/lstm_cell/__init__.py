"""One LSTM step with the length countdown, after the matrix products."""
