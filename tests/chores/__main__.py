"""Scores compiled skills on everyday jobs against real servers: `make chores`. docs/performance.md has the method."""

import argparse
import os
import shutil
import signal
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from tests.chores import trials
from tests.chores.jobs import JOBS
from tests.chores.judge import VERDICTS, worst
from tests.chores.programs import BrokenRig, install
from tests.chores.services import Services

ROW = "{:<22}{:<38}{:<38}{}"


def options(jobs):
    parser = argparse.ArgumentParser("python -m tests.chores", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the jobs whose name holds one of these")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the transcripts, skills, verdicts and logs here")
    beside_python = str(Path(sys.executable).with_name("reelier"))
    parser.add_argument("--reelier", default=beside_python, metavar="PATH", help="the program to score")
    parser.add_argument("--self-test", action="store_true", help="test the judge, without Reelier")
    args = parser.parse_args()
    for word in args.words:
        if not any(word in job.name for job in jobs):
            parser.error(f"no job's name holds {word!r}. The jobs are {', '.join(job.name for job in jobs)}")
    args.jobs = [job for job in jobs if not args.words or any(word in job.name for word in args.words)]
    if not args.self_test and not shutil.which(args.reelier):
        parser.error(f"{args.reelier} is not a program")
    if args.keep and args.keep.exists() and (args.keep.is_file() or any(args.keep.iterdir())):
        parser.error(f"--keep takes a new or empty folder, and {args.keep} is not one")
    return args


def keep(scratch, destination):
    for pattern in ("*/*.log", "*/*.skill.md", "*/transcript.jsonl", "*/verdicts.txt"):
        for path in scratch.glob(pattern):
            (destination / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, destination / path.relative_to(scratch))


def results(args, headings):
    """Each job with its result, in order, as they become known."""
    trial = trials.self_test
    if not args.self_test:
        trial = partial(trials.score, program=os.path.abspath(shutil.which(args.reelier)))
    with ExitStack() as exits:
        scratch = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="chores-"))).resolve()
        scratch.chmod(0o711)  # For root, the servers run as nobody.
        if args.keep:
            exits.callback(keep, scratch, args.keep)
        services = Services(scratch, exits)

        def run(job):
            folder = scratch / job.name
            folder.mkdir(0o700)
            result = trial(job, services, folder)
            with (folder / "verdicts.txt").open("w") as file:
                for heading, days in zip(headings, result[:2], strict=True):
                    file.writelines(f"{heading}, day {n}: {' '.join(verdict)}\n" for n, verdict in enumerate(days, 1))
            return job, result

        pool = ThreadPoolExecutor(2)
        exits.callback(pool.shutdown, cancel_futures=True)
        yield from pool.map(run, args.jobs)


def cell(days):
    return f"{worst(days).word:<7}({', '.join(verdict.word for verdict in days)})"


def main(jobs):
    args = options(jobs)
    install()
    headings = ("The agent", "Its calls repeated") if args.self_test else ("Unreviewed", "After first answers")
    print(ROW.format("Job", *headings, "").rstrip(), flush=True)
    totals = Counter(), Counter()
    for job, result in results(args, headings):
        print(ROW.format(job.name, cell(result.first), cell(result.second), result.note).rstrip(), flush=True)
        for total, days in zip(totals, result[:2], strict=True):
            total[worst(days).word] += 1
    print()
    for word in VERDICTS:
        print(ROW.format(word, totals[0][word], totals[1][word], "").rstrip())
    if not args.self_test:
        return 0
    sound = totals[0]["right"] == len(args.jobs) and totals[1]["right"] == 0
    print("\nThe self-test", "passed." if sound else "FAILED: the agent must always be right, and its old calls never.")
    return 0 if sound else 1


if __name__ == "__main__":
    # An exit, unlike the default action, ends the servers.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        sys.exit(main(JOBS))
    except BrokenRig as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
