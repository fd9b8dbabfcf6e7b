"""The two ways in which this package compiles a function. Both keep the result on disk.

numba renews a stored function only when that function's own file changes. After editing one that
other files call, delete this folder's `__pycache__`, or the callers keep the old code.
"""

from numba import njit

# A loop over a whole buffer, during which other threads may run.
kernel = njit(cache=True, nogil=True)

# A small step inside such a loop. It allocates nothing, so it can do without numba's runtime,
# whose atomic reference counts on each array argument would cost more than the step itself.
inlined = njit(cache=True, _nrt=False, forceinline=True)
