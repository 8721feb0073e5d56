"""The names that people give to things, and the codes and digests that we give them."""
