"""What every process must see alike, although none shares a disk: stored files, and which key is in use."""
