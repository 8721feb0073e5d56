"""What `import d2s_eval` offers. The commands, pages and HTTP API call the same functions."""
