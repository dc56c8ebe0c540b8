"""Tag the titles of works in Chinese text, and write headlines. Nothing here needs Beam."""

__version__ = "0.1.0"
