"""Django's SQLite backend, for a file that may be moved while the server runs."""
