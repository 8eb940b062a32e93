"""Compile an AI agent's tool calls into skills, replay them with no model, and see what drifted."""

__version__ = "0.1.0"
