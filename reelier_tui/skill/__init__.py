"""The skill file format: model, parser, edits, holes and checks."""
