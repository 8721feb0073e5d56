import pytest

NOT_RESULTS = {"seconds", "r_said"}
FROM_AN_OPTIMISER = ("lmm_interactions", "within_rounds.model", "verdicts", "standings")


def tolerance(path, row):
    if any(part in path for part in FROM_AN_OPTIMISER):
        return {"abs": 1e-3, "rel": 1e-3}
    if "tukey_unpooled" in path and row["df"] < 5:  # R's ptukey is rough here.
        return {"abs": 1e-3, "rel": 1e-4}
    if "tukey" in path and "ci_" in path:
        return {"abs": 1e-4}
    return {"abs": 1e-6}


def assert_same(ours, theirs, path="", row=None):
    """Assert that everything in R's answer is in ours."""
    if isinstance(theirs, dict):
        for key in theirs.keys() - NOT_RESULTS:
            assert_same(ours[key], theirs[key], f"{path}.{key}", theirs)
    elif isinstance(theirs, list):
        assert len(ours) == len(theirs), path
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{path}[{index}]", row)
    elif theirs is None or isinstance(theirs, str | bool):
        assert ours == theirs, path
    else:
        assert ours == pytest.approx(theirs, **tolerance(path, row)), path
