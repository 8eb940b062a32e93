"""One module for each kind of transcript. Each has a `READER`."""
