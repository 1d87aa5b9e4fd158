"""Learning on plain arrays. Nothing here knows any acoustics."""
