"""How each tool is set up, and what its page sends."""
