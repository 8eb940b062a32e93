"""The path language: one parser and one evaluator for binds, assertions, holes, loops, conditions and outputs."""
