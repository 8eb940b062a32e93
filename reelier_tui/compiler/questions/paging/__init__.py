"""Works out from a recording how a list is paged, and whether the job needs all of it."""
