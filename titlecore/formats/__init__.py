"""Turns files into documents. `reading` and `options` are the way in; each other module is one format or step."""
