"""One module for each kind of question. `questions.collect` lists them in order."""
