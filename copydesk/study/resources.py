"""What each Triton kernel uses on a GPU, found by compiling it. No GPU is needed.

Launches are caught where they would go to the device, so what is compiled is what the models ask
for. The kernels must not have been loaded into Triton's interpreter.
"""

import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from unittest.mock import patch

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.runtime.jit import JITFunction

from copydesk.kernels.dispatch import kernel
from copydesk.study.launches import LAUNCHES, SWEPT
from copydesk.study.measuring import Work

TOKENS = 48  # in a sentence
_TYPES = {
    torch.float32: "*fp32",
    torch.bfloat16: "*bf16",
    torch.int64: "*i64",
    int: "i32",
    float: "fp32",
}


class Variant(NamedTuple):
    """One kernel as Triton would specialise it for some arguments."""

    name: str
    source: Any
    options: dict[str, int]


@dataclass(frozen=True)
class KernelUsage:
    """The registers and memory of one compiled kernel, on one generation of GPU (`sm`)."""

    kernel: str
    dtype: str
    constants: dict[str, Any]
    sm: int
    registers: int  # a thread
    spilled_bytes: int
    shared_bytes: int
    tensor_cores: bool
    ptx: str = field(repr=False)


def variants(launches: Iterable[Work]) -> list[Variant]:
    """The distinct compilations that these launches cause."""
    found = {}

    def catch(function: Any, *args: Any, grid: Any, warmup: bool, **named: Any) -> None:
        options = {k: named.pop(k) for k in list(named) if k not in function.arg_names}
        values = dict(zip(function.arg_names, args, strict=False)) | named
        signature, constants, aligned = {}, {}, {}
        for i, parameter in enumerate(function.params):
            name, value = parameter.name, values[parameter.name]
            is_int = type(value) is int and not parameter.do_not_specialize
            if parameter.is_constexpr or value is None or (is_int and value == 1):
                signature[name], constants[name] = "constexpr", value
                continue
            signature[name] = _TYPES[getattr(value, "dtype", type(value))]
            if torch.is_tensor(value) or (is_int and value % 16 == 0):
                aligned[i,] = [["tt.divisibility", 16]]
        name = f"{function.fn.__module__.split('.')[-2]}.{function.fn.__name__}"
        source = ASTSource(function, signature, constants, aligned)
        found[str((name, signature, constants, aligned))] = Variant(name, source, options)

    with patch.object(JITFunction, "run", catch):
        for launch in launches:
            launch()
    return list(found.values())


def usage(variant: Variant, sm: int) -> KernelUsage:
    """Compile a variant for compute capability `sm`, and read its usage from the binary."""
    name, source, options = variant
    compiled = triton.compile(source, GPUTarget("cuda", sm, 32), options)
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        cubin.write(compiled.asm["cubin"])
        cubin.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", cubin.name]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = {key: int(value) for key, value in re.findall(r"(REG|STACK|LOCAL):(\d+)", report)}
    constants = {source.fn.arg_names[i]: x for (i,), x in source.constants.items()}
    constants = {key: x for key, x in constants.items() if key.isupper()}
    constants["WARPS"], ptx = compiled.metadata.num_warps, compiled.asm["ptx"]
    dtype, spilled = next(iter(source.signature.values()))[1:], found["STACK"] + found["LOCAL"]
    used = found["REG"], spilled, compiled.metadata.shared, bool(re.search(r"\b(wg)?mma\.", ptx))
    return KernelUsage(name, dtype, constants, sm, *used, ptx)


def report(operations: Iterable[str], sm: int) -> list[KernelUsage]:
    """The usage of every kernel that these operations launch, in bfloat16 and float32."""
    kinds = torch.bfloat16, torch.float32
    launches = (LAUNCHES[name]("cpu", dtype, TOKENS) for name in operations for dtype in kinds)
    return [usage(variant, sm) for variant in variants(launches)]


def sweep(operations: Iterable[str], sm: int) -> Iterator[dict[str, Any]]:
    """The worst use of each setting's kernels in bfloat16 and, if there is a GPU, their time."""
    for name in operations:
        module = kernel(name, "triton")
        for constant, value in ((c, v) for c, values in SWEPT[name].items() for v in values):
            row = {"operation": name, "setting": f"{constant}={value}"}
            is_default, microseconds = getattr(module, constant) == value, None
            with patch.object(module, constant, value):
                caught = variants([LAUNCHES[name]("cpu", torch.bfloat16, TOKENS)])
                if torch.cuda.is_available():
                    from triton.testing import do_bench_cudagraph

                    launch = LAUNCHES[name]("cuda", torch.bfloat16, TOKENS)
                    microseconds = round(1000 * do_bench_cudagraph(launch), 1)
            used = [usage(variant, sm) for variant in caught]
            keys = "registers", "spilled_bytes", "shared_bytes"
            worst = {key: max(getattr(one, key) for one in used) for key in keys}
            yield row | {"default": is_default, **worst, "microseconds": microseconds}
