"""Backups: a zip file of JSON Lines tables and stored files, which suits either kind of database."""
