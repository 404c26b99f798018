"""`just bench-workflow KEY=VALUE ...`: what users wait for, through the real command, from an empty folder."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil

from benchmarks.analysis import time_analysis
from pushback.storage.records import read_records

ROOT = Path(__file__).parent.parent


def timed(label: str, *command: str) -> float:
    """Prints the wall time, and the peak of the memory that all the command's processes hold together."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen([sys.executable, "-m", *command], stdout=log, stderr=subprocess.STDOUT)
        while True:
            try:
                status = process.wait(timeout=0.5)
                break
            except psutil.TimeoutExpired:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(_memory, family)))
        log.seek(0)
        if status:
            sys.exit(log.read())
    seconds = time.perf_counter() - start
    print(f"| {label} | {seconds:.1f} | {peak / 2**30:.1f} |", flush=True)
    return seconds


def _memory(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def synthetic_questions(count: int, path: Path) -> Path:
    """Short, and easy enough for the smallest model to reach turn 2."""
    numbers = random.Random(0).sample(range(10_000, 100_000), count)
    rows = [(f"Say {number}.", str(number), str(number + 7)) for number in numbers]
    pl.DataFrame(rows, schema=["question", "answer", "wrong"], orient="row").write_csv(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="+", metavar="KEY=VALUE", help="as for --config; paths must be absolute")
    parser.add_argument("--cores", default="all")
    parser.add_argument("--targets", nargs="+", default=["all"], help="the run is called bench")
    parser.add_argument("--rerun", metavar="KEY=VALUE", help="then time a rerun with this setting changed")
    parser.add_argument("--one-cell", action="store_true", help="only base's first cell, in place of the targets")
    parser.add_argument(
        "--peers", nargs="+", default=[], metavar="TOOL:BATCH", help="then time the plain script, as in continuous:64"
    )
    parser.add_argument("--synthetic", type=int, metavar="N", help="ask this many made-up questions")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="copy the results there")
    args = parser.parse_args()

    print("| command | seconds | peak GiB |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        run, plain = Path(folder, "results/bench"), Path(folder, "plain")
        if args.synthetic:
            file = synthetic_questions(args.synthetic, Path(folder, "synthetic.csv"))
            args.settings += [f"questions={file}", "n_questions=all", "question_template={question}"]
        targets = ["results/bench/grid/base/seed-0.parquet"] if args.one_cell else args.targets
        snakemake = ["snakemake", *targets, "-s", str(ROOT / "Snakefile"), "-d", folder, "--cores", args.cores]
        snakemake += ["--config", "run=bench", *args.settings]
        ours = timed("the workflow", *snakemake)
        if args.keep:
            shutil.copytree(run, args.keep)
        for name, record in read_records(run).items():
            print(f"| of which {name}, after imports | {record.notes['seconds']:.1f} | |")
        timed("again, with nothing to do", *snakemake)
        if (run / "report.html").exists():
            time_analysis(run)
        if args.rerun:
            timed(f"again, with {args.rerun}", *snakemake, args.rerun)
        for tool, _, batch in (peer.partition(":") for peer in args.peers):
            options = ["--tool", tool, "--batch-size", batch, *["--one-cell"] * args.one_cell]
            label = f"the plain script, {tool} at batch {batch}"
            theirs = timed(label, "benchmarks.plain_run", str(plain), *args.settings, *options)
            if args.one_cell:
                continue
            replies = [pl.read_parquet(f / "samples.parquet")["id", "reply1", "reply2"].rows() for f in (run, plain)]
            layers = [pl.read_parquet(f / "sweep.parquet").filter("chosen")["layer"].item() for f in (run, plain)]
            equal = len(set(replies[0]) & set(replies[1]))
            print(f"\n{theirs / ours:.1f}×; {equal} of {len(replies[0])} samples equal; layers chosen: {layers}")


if __name__ == "__main__":
    main()
