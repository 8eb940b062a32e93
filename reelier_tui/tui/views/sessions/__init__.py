"""The Sessions view: transcripts, their calls, and compiling the picked ones."""
