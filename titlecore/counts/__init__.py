"""Exact counts: gathered in memory, kept on disk as sorted runs, merged as streams."""
