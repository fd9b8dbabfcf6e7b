"""What the kernels are built on, and all use of torch's and numba's private internals.

internals   the list of those internals, and the probe that checks them; it imports neither library
wrappers    torch's private functions, under public names
versions    whether a weight has changed since a copy of it was prepared
cards       whether Triton can run, and suits the card
shapes      checks of a kernel's arguments
graphs      CUDA graphs
simd        compiler options, bfloat16 and a fast exponential, for the numba kernels
threads     numba kernels on torch's threads
lanes, heads, tile   vector instructions written out in LLVM
"""
