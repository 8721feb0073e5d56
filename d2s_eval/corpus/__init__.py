"""Papers, decks and the items to be written from them."""
