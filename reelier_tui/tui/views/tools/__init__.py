"""Tools: the servers, their tools, and calling one by hand."""
