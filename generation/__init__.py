"""Systems, their outputs, and the jobs that generate and train."""
