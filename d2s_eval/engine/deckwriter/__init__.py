"""deckwriter: slides made of the paper's own sentences, trimmed into bullets. Start at `writer`."""
