"""The two ways in which this package compiles a function."""

from copydesk.jit import NO_ALLOCATION, compiler

# A loop over a whole buffer.
kernel = compiler()

# A small step inside such a loop. It allocates nothing, so it can do without numba's runtime,
# whose atomic reference counts on each array argument would cost more than the step itself.
inlined = compiler(forceinline=True, **NO_ALLOCATION)
