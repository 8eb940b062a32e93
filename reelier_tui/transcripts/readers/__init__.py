"""One module for each kind of transcript, named after its row in `servers.agents.Agent`. Each defines `READER`."""
