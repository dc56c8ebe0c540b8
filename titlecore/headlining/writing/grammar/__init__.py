"""Where a sentence may be cut so that what is left is still grammatical and true."""
