"""A researcher's request is acted on once, however often it arrives, and every repeat gets the first reply."""
