"""A corpus as files: finding them, knowing them again, parting them into splits and reading those."""
