"""One reader an agent, each giving the same Recording; discovery and its index."""
