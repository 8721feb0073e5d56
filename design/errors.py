class DesignError(ValueError):
    """A design is not valid, or its items cannot supply what it asks for. The message says why."""
