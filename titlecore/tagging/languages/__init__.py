"""What tagging knows of a language: its marks and its cue words."""
