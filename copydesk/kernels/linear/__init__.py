"""Many products with one weight matrix, as a recurrence makes them."""
