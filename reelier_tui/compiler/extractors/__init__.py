"""Candidate expressions that give a recorded value again (JSONPath, regex, relative date), with their scores."""
