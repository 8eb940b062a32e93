"""The Skills view: skill files, their steps, and the resolver for open questions."""
