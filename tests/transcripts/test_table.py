from importlib import import_module

import pytest

from reelier_tui.servers.agents import Agent


@pytest.mark.parametrize("agent", [agent for agent in Agent if agent.profile.has_reader])
def test_every_row_has_a_reader_of_its_own_name(agent):
    assert import_module(f"reelier_tui.transcripts.readers.{agent.replace('-', '_')}").READER.agent is agent
