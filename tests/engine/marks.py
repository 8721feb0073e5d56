import sys

import pytest

needs_gensim = pytest.mark.skipif(sys.version_info >= (3, 14), reason="gensim has no wheels for this Python")
