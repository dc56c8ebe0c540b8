"""Turns files into documents. `reading` and `options` are the way in; the rest are formats and steps."""
