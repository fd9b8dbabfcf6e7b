"""Compile every Triton kernel for real GPUs, with none at hand, and print what each one uses.

    python -m tests.kernels.compile_report

Launches are caught where they would go to the device, so what is compiled is what the models ask
for. It runs as a program of its own because the tests load the kernels into the interpreter.
"""

import json
import re
import subprocess
import tempfile

import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.runtime.jit import JITFunction

from copydesk.kernels.attention import Plan, Segments
from copydesk.kernels.dispatch import kernel

TYPES = {
    torch.float32: "*fp32",
    torch.float16: "*fp16",
    torch.bfloat16: "*bf16",
    torch.int32: "*i32",
    torch.int64: "*i64",
    int: "i32",
    float: "fp32",
}
variants = {}


def catch(function, *args, grid, warmup, **named):
    """Note a launch as Triton would specialise it."""
    options = {
        key: named.pop(key) for key in ("num_warps", "num_stages", "maxnreg") if key in named
    }
    values = dict(zip(function.arg_names, args, strict=False)) | named
    signature, constants, aligned = {}, {}, {}
    for i, parameter in enumerate(function.params):
        name, value, free = parameter.name, values[parameter.name], parameter.do_not_specialize
        is_int = type(value) is int and not free
        if parameter.is_constexpr or value is None or (is_int and value == 1):
            signature[name], constants[name] = "constexpr", value
            continue
        signature[name] = TYPES[getattr(value, "dtype", type(value))]
        if torch.is_tensor(value) or (is_int and value % 16 == 0):
            aligned[i,] = [["tt.divisibility", 16]]
    name = f"{function.fn.__module__.split('.')[-2]}.{function.fn.__name__}"
    source = ASTSource(function, signature, constants, aligned)
    variants[str((name, signature, constants, aligned))] = name, source, options


def launch_lstm(dtype, H, S):
    def empty(*shape, dtype=dtype):
        return torch.empty(shape, dtype=dtype)

    gates, h, c = empty(2, 4 * H), empty(2, H), empty(2, H, dtype=torch.float32)
    cell, attention = kernel("lstm_cell", "triton"), kernel("luong_attention", "triton")
    cell.forward(gates, gates, c[:, 0], gates[0].float(), c, gates, c, h)
    cell.forward(gates, gates[:1], None, None, c, gates, c, h)
    cell.backward(h, c, gates, c, c, gates, c)
    indices, weights = empty(2, dtype=torch.int64), empty(2, S, dtype=torch.float32)
    source = empty(2, S, H), empty(2, S, H), indices, indices
    attention.forward(h, *source, weights, h)
    attention.backward(h, *source, weights, weights, h)


def launch_transformer(dtype, H, D, length, dropout=0.1):
    q, k, v = torch.empty(length, 3, H, D, dtype=dtype).unbind(1)
    side, attention = Segments.of(torch.tensor([length])), kernel("attention", "triton")
    plan = Plan(side, side, causal=bool(dropout), dropout=dropout, seed=side.starts)
    attention.backward(q, q, k, v, *attention.forward(q, k, v, plan), plan)
    logits = torch.empty(length, 16_003, dtype=dtype)
    kernel("cross_entropy", "triton").forward(logits, side.starts, torch.empty(length, 2))


def resources(source, options, capability):
    compiled = triton.compile(source, GPUTarget("cuda", capability, 32), options)
    with tempfile.NamedTemporaryFile(suffix=".cubin") as cubin:
        cubin.write(compiled.asm["cubin"])
        cubin.flush()
        command = [triton.knobs.nvidia.cuobjdump.path, "--dump-resource-usage", cubin.name]
        usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = {key: int(value) for key, value in re.findall(r"(REG|STACK|LOCAL):(\d+)", usage)}
    return {
        "registers": found["REG"],
        "spilled_bytes": found["STACK"] + found["LOCAL"],
        "shared_bytes": compiled.metadata.shared,
        "tensor_cores": "mma" in compiled.asm["ptx"],
    }


def main():
    JITFunction.run = catch
    for length in range(5, 61):
        launch_lstm(torch.bfloat16, 512, length)
        launch_transformer(torch.bfloat16, 12, 32, length)
    over_lengths = len(variants)
    launch_lstm(torch.float32, 256, 16)
    for dtype, D, dropout in (
        (torch.bfloat16, 64, 0),
        (torch.bfloat16, 128, 0.1),
        (torch.float32, 128, 0.1),
    ):
        launch_transformer(dtype, 8, D, 128, dropout)
    rows = [
        {
            "kernel": name,
            "types": next(iter(source.signature.values())),
            "constants": {source.fn.arg_names[i]: x for (i,), x in source.constants.items()},
            "sm": capability,
            **resources(source, options, capability),
        }
        for name, source, options in variants.values()
        for capability in (80, 90)
    ]
    print(json.dumps({"variants_over_lengths_5_to_60": over_lengths, "kernels": rows}, indent=1))


if __name__ == "__main__":
    main()
