#!/usr/bin/env python
"""The same commands as `d2s-eval`."""

from d2s_eval.cli import main

if __name__ == "__main__":
    main()
