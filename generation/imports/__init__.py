"""The steps of importing outputs: planning, writing out of sight, rendering decks, and publishing all at once."""
