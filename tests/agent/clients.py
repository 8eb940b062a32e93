"""Two clients of a command that speaks MCP: the SDK's, and one that shows each line as it came."""

import json
import os
import subprocess
from contextlib import contextmanager

from mcp import Client, StdioServerParameters, stdio_client

from tests.support.world import REELIER

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def sdk_client(*args, mode="legacy"):
    command = StdioServerParameters(command=REELIER[0], args=[*REELIER[1:], *map(str, args)], env=dict(os.environ))
    return Client(stdio_client(command, errlog=subprocess.DEVNULL), mode=mode, read_timeout_seconds=60)


class Pipes(subprocess.Popen):
    count = 0

    def send(self, **message):
        self.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.stdin.flush()

    def ask(self, method, **params):
        """The next line that comes, as it came."""
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        return self.stdout.readline()

    def call(self, tool, **args):
        return json.loads(self.ask("tools/call", name=tool, arguments=args))


@contextmanager
def pipes(*command, greet=True):
    with Pipes(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            if greet:
                process.ask("initialize", **HELLO)
                process.send(method="notifications/initialized")
            yield process
            process.stdin.close()
            process.wait(30)
        finally:
            process.kill()
