"""Files in, dataclasses and data frames out. No Django."""
