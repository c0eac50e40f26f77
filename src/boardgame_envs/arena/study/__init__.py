"""Many matches, in chunks, on any number of workers."""
