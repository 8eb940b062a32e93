"""Calls that a person makes by hand: the servers on offer, one call, and making a step of it."""
