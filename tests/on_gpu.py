"""All that needs a GPU, in under ten minutes and with no network: tests, tile sizes, races.

    python -m tests.on_gpu [results.json]

Each step is a process of its own with a time limit, so that one failure spoils no other. The file
is written again after every step.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import torch

from copydesk.study.bench import describe

ROWS = "attention countdown-decoder cross-entropy lstm-train lstm-decode".split()
ROWS += ["transformer-train", "transformer-decode"]
# Each step's arguments to Python, and its seconds. What it does not use passes to the next.
STEPS = {
    "gpu tests": ("-m pytest -q tests/kernels/test_gpu.py".split(), 55),
    "sweep": ("-m copydesk profile kernels --sweep --json".split(), 60),
    **{row: (f"-m copydesk bench --device cuda --json --only {row}".split(), 58) for row in ROWS},
    "kernel tests": ("-m pytest -q tests/kernels tests/nn -k triton".split(), 60),
}


def run_step(arguments, limit):
    start = time.monotonic()
    try:
        done = subprocess.run([sys.executable, *arguments], capture_output=True, timeout=limit)
        status, out, err = done.returncode, done.stdout, done.stderr
    except subprocess.TimeoutExpired as late:
        status, out, err = "out of time", late.stdout or b"", late.stderr or b""
    result = {"status": status, "seconds": round(time.monotonic() - start)}
    if status == 0 and "--json" in arguments:
        result["rows"], out = json.loads(out), b""
    return result | {"log": (err[-4000:] + out[-4000:]).decode(errors="replace")}


def run_all(steps, machine, out):
    """Gives whether every step passed."""
    results, deadline = {}, time.monotonic()
    for name, (arguments, seconds) in steps.items():
        deadline += seconds
        results[name] = run_step(arguments, deadline - time.monotonic())
        out.write_text(json.dumps({"machine": machine, "steps": results}, indent=1) + "\n")
        print(f"{name}: status {results[name]['status']}, {results[name]['seconds']} s", flush=True)
    return all(result["status"] == 0 for result in results.values())


if __name__ == "__main__":
    if not torch.cuda.is_available():
        sys.exit("there is no CUDA device on this machine")
    path = Path(sys.argv[1] if len(sys.argv) > 1 else "gpu-results.json")
    sys.exit(not run_all(STEPS, describe(torch.device("cuda")), path))
