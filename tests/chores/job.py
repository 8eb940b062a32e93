"""What a job is made of."""


class Job:
    """A request, the data that it meets on each day, and how an agent does it.

    `seed` works out what is expected from the data that it makes, and `do` works only from the tools' answers.
    The self-test holds one against the other.
    """

    name: str
    prompt: str
    servers = ("gitea",)
    owner = None
    """The job's own organization on Gitea."""
    repos = ()
    writes = False

    def seed(self, day, *repos):
        """Fills the day and its repositories, and returns an `Expected`."""
        raise NotImplementedError

    def do(self, agent):
        """Does the job, says its closing words, and returns the data that they present."""
        raise NotImplementedError


def bullets(lines):
    return "\n".join(f"- {line}" for line in lines)


def numbered(issues):
    return [f"#{issue['number']} {issue['title']}" for issue in issues]
