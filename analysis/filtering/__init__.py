"""Training the derivability filter on labels, keeping its versions, and applying it."""
