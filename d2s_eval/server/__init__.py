"""The processes that run the platform: the web server, the workers and their supervisor."""
