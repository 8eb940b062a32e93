"""Run as `python -m tests.benchmarks.tomorrow [WORKFLOW…]`. Naming open workflows also prints their skills."""

import sys

from tests.benchmarks.tomorrow import more_workflows, open_workflows
from tests.benchmarks.tomorrow.breaks import BREAKS
from tests.benchmarks.tomorrow.scoring import caught, score, skill_of
from tests.benchmarks.tomorrow.stage import staged


def share(part, whole):
    return f"{part} of {whole}" + (f" ({part / whole:.0%})" if whole else "")


def print_details(result):
    misses = [replay for replay in result.replays if not replay.right]
    print(f"  {result.name:18}{share(len(result.replays) - len(misses), len(result.replays))}")
    for replay in misses[:1]:
        print(f"      day {replay.day} meant {replay.meant}\n            made  {replay.made}")
    for replay in [replay for replay in result.replays if replay.drift][:1]:
        print(f"      day {replay.day} was not SAME: {replay.drift}")
    for _, text, needed in result.asked:
        if not needed:
            print(f"      needless question: {text}")


def print_totals(title, results):
    replays = [replay for result in results for replay in result.replays]
    right = [replay for replay in replays if replay.right]
    warned = [result.was_asked_about(replay) for result in results for replay in result.replays if not replay.right]
    needed = [needed for result in results for _, _, needed in result.asked]
    print(f"{title}: {len(results)} workflows")
    print(f"  replays that made exactly the right calls    {share(len(right), len(replays))}")
    print(f"  misses whose tool had an open question       {share(sum(warned), len(warned))}")
    print(f"  questions whose answer changes the skill     {share(sum(needed), len(needed))}")
    print(f"  right replays that were not SAME             {share(sum(bool(one.drift) for one in right), len(right))}")
    print(
        f"  all replays that were not SAME               {share(sum(bool(one.drift) for one in replays), len(replays))}"
    )


def main(names=()):
    with staged() as stage:
        results = []
        for workflow in open_workflows.WORKFLOWS:
            if not names or workflow.__name__ in names:
                results.append(score(stage, workflow))
                print_details(results[-1])
                if names:
                    print(skill_of(stage, workflow).text)
        print_totals("Open", results)
        if names:
            return
        more = [score(stage, workflow) for workflow in more_workflows.WORKFLOWS]
        print_totals("More", more)
        print_totals("All", results + more)
        answered = [
            score(stage, workflow, prose_answered=True) if workflow.prose else result
            for workflow, result in zip(
                (*open_workflows.WORKFLOWS, *more_workflows.WORKFLOWS), results + more, strict=True
            )
        ]
        right = [replay.right for result in answered for replay in result.replays]
        print(f"Right replays once a person has answered the question on prose: {share(sum(right), len(right))}")
        verdicts = [caught(stage, broken) for broken in BREAKS]
    kinds = {broken.kind for broken in BREAKS}
    print(f"Breaks of {len(kinds)} kinds caught at the right step: {share(sum(ok for ok, _ in verdicts), len(BREAKS))}")
    for broken, (ok, why) in zip(BREAKS, verdicts, strict=True):
        print(f"  {'caught' if ok else 'MISSED'}  {broken.kind:25}{why[:110]}")


if __name__ == "__main__":
    main(sys.argv[1:])
