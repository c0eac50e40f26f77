"""What a person runs: watching, playing, and making videos."""
