"""Writing a headline by sentence compression, from each word's chance of being in the title."""
