"""What is done with one job: scoring the product on it, or testing the judge."""

from typing import NamedTuple

from tests.chores.agent import Agent, ToolError, connected
from tests.chores.judge import Outcome, judge
from tests.chores.product import Product
from tests.chores.programs import BrokenRig
from tests.chores.world import LATER_DAYS, RECORDING, World


class Result(NamedTuple):
    """Two columns of the table, each a verdict for each later day."""

    first: list
    second: list
    note: str = ""


def score(job, services, folder, program):
    """The compiled skill as it is, and after first answers."""
    world = World(job, services, folder)
    product = Product(program, job.name, world.servers, folder)
    product.allow(world.files)
    transcript = folder / "transcript.jsonl"
    with connected(world.servers, folder) as call:
        transcript.write_text(_record(world, call).transcript(product.project))
    product.compile(transcript)

    def replays(label):
        product.keep_skill(label)
        if job.writes:
            product.grant()
        has_questions = product.has_questions()
        return _later_days(world, lambda _: product.replay(has_questions))

    unreviewed = replays("unreviewed")
    answers, refused = product.take_first_answers()
    note = f"{answers} answered" + (", then resolve failed" if refused else "")
    return Result(unreviewed, replays("answered") if answers else unreviewed, note)


def self_test(job, services, folder):
    """The agent at work on each later day, and its recorded calls repeated."""
    world = World(job, services, folder)
    with connected(world.servers, folder) as call:
        recorded = _record(world, call)
        (folder / "transcript.jsonl").write_text(recorded.transcript(folder))

        def repeat(day):
            agent, output = Agent(call, world, day.today), None
            for server, tool, arguments in recorded.calls:
                try:
                    output = agent.text(server, tool, **arguments)
                except ToolError:
                    output = None
            # It never fails loudly, so that only the judge's eye can find it out.
            return Outcome(0, output)

        afresh = _later_days(world, lambda day: Outcome(0, job.do(Agent(call, world, day.today))))
        return Result(afresh, _later_days(world, repeat))


def _record(world, call):
    day, expected = world.begin(RECORDING)
    agent = Agent(call, world, day.today)
    output = world.job.do(agent)
    verdict = judge(expected, world.changes(), Outcome(0, output))
    if verdict.word != "right":
        raise BrokenRig(f"The agent's own recording of {world.job.name} is not right: {verdict.reason}")
    return agent


def _later_days(world, play):
    verdicts = []
    for number in LATER_DAYS:
        day, expected = world.begin(number)
        outcome = play(day)
        verdicts.append(judge(expected, world.changes(), outcome))
    return verdicts
