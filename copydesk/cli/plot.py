"""`copydesk plot`: compare training runs by their losses, copy rates and samples."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from copydesk.cli import options
from copydesk.cli.output import print_table, print_text


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `plot`."""
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a folder of `train`")
    parser.add_argument("--out", type=Path, help="also draw the curves: .png, .svg or .pdf")


def run(args: Namespace) -> None:
    """Print each run's latest figures and samples, and draw its curves if asked."""
    from copydesk.study import plots
    from copydesk.train import metrics

    if args.out:
        options.check_output(args.out, options.CHART)
        plots.check_drawable(args.out)
    logs = {str(folder): metrics.read(folder) for folder in args.runs}
    table = [["Run", "Step", "Seconds", *plots.CURVES]]
    for name, rows in logs.items():
        last = metrics.latest(rows)
        figures = (f"{last[key]:.3f}" if key in last else "" for key in plots.CURVES.values())
        table.append([name, f"{last['step']:,}", f"{last.get('seconds', 0):,.0f}", *figures])
    print_table(table)
    for line in plots.sample_lines(logs):
        print_text(line)
    if args.out:
        plots.draw_runs(logs, args.out)
