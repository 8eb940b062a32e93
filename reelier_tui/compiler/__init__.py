"""From a recording to a skill; open questions and their answers."""
