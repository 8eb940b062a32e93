"""Works out what a skill should print: which reads, which of their rows and columns, and which figures."""
