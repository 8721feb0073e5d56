"""Where data is kept: the data folder, the database, and files."""
