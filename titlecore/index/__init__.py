"""The title index: each tagged work with its spellings, mentions, documents and catalogue records."""
