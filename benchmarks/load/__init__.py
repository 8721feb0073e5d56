"""Load benchmarks: d2s-eval and its peers, through the requests that a browser makes."""
