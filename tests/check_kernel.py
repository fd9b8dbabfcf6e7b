"""One kernel's outputs and gradients, its registers and spills, and its time.

make kernel OP=attention
"""

import subprocess
import sys

# pytest's arguments for each operation's tests, and the benchmark's row that times it.
OPERATIONS = {
    "attention": ("tests/kernels/test_attention.py", "attention"),
    "cross_entropy": ("tests/kernels/test_cross_entropy.py tests/nn/test_loss.py", "cross-entropy"),
    "linear": ("tests/kernels/test_linear.py", "cross-entropy"),
    "lstm_cell": ("tests/kernels/test_step_kernels.py -k test_cell", "countdown-decoder"),
    "luong_attention": (
        "tests/kernels/test_step_kernels.py -k test_attention",
        "countdown-decoder",
    ),
}

if __name__ == "__main__":
    if (operation := "".join(sys.argv[1:])) not in OPERATIONS:
        sys.exit(f"name one operation: {', '.join(OPERATIONS)}")
    tests, row = OPERATIONS[operation]
    steps = {
        "Outputs and gradients, against float64": ["pytest", "-q", "-x", *tests.split()],
        "Registers and spills": ["copydesk", "profile", "kernels", "--only", operation],
        "Time": ["copydesk", "bench", "--only", row],
    }
    if operation == "linear":  # It has no Triton version.
        del steps["Registers and spills"]
    for title, command in steps.items():
        print(f"\n== {title}", flush=True)
        if status := subprocess.run([sys.executable, "-m", *command]).returncode:
            sys.exit(status)
