import pytest

from pincite.service.cli.estimates import Estimate


def after(updates, total):
    estimate = Estimate()
    for now, done in updates:
        estimate.update(now, done, total)
    return estimate.seconds_left


def test_a_download_that_starts_slowly_has_no_estimate_yet():
    assert after([(0, 0), (10, 900), (20, 1_800), (30, 2_700), (40, 9_000)], 5 * 10**9) is None


def test_loading_the_models_for_the_first_row_is_not_taken_for_the_pace():
    assert after([(0, 0), (300, 1), (304, 2)], 40) is None
    assert after([(0, 0), (300, 1), (304, 2), (308, 3), (312, 4)], 40) == pytest.approx(36 * 4)
