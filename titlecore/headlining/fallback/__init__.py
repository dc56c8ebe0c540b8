"""The method that needs no titles: it selects words by their position, frequency and rarity."""
