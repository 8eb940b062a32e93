"""Turns a recording into a skill, and computes a skill's open questions.

The layers, lowest first: `analysis`, `extractors`, `questions`, `generate`, `update`.
"""
