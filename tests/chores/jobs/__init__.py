"""Every job. They were written from the servers' tools, without sight of the compiler."""

from tests.chores.job import Job
from tests.chores.jobs import reads, writes

JOBS = [job() for module in (reads, writes) for job in vars(module).values() if Job in getattr(job, "__bases__", ())]
