import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import BANDS

from absorblab import rate
from absorblab.physics.bands import BUILDING_THIRDS


@pytest.mark.parametrize(("at_500", "shape"), [(0.70, ""), (1.00, "M")])
def test_the_examples_of_iso_11654(at_500, shape):
    ratings = rate(BANDS, np.array([0.35, at_500, 0.65, 0.60, 0.55]))
    assert (ratings["alpha_w"], ratings["shape"], ratings["class"]) == (0.60, shape, "C")


def test_thirds_are_averaged_rounded_and_capped():
    alpha = np.repeat([0.12, 0.13, 0.92, 0.93, 1.2, 0.575], 3)
    ratings = rate(BUILDING_THIRDS, alpha)
    assert list(ratings["alpha_p"].values()) == [0.10, 0.15, 0.90, 0.95, 1.00, 0.60]
    assert (ratings["nrc"], ratings["saa"]) == (
        0.80,
        0.80,
    )  # (0.13 + 0.92 + 0.93 + 1.2) / 4 = 0.795


def test_a_rating_without_its_bands_is_left_out_with_the_reason():
    ratings = rate(BUILDING_THIRDS[:-1], np.full(17, 0.5))
    assert "alpha_w" not in ratings and ratings["omitted"]["alpha_w"] == "needs α at 5000 Hz"
    assert ratings["nrc"] == 0.5


@given(st.lists(st.integers(0, 20), min_size=5, max_size=5))
def test_alpha_w_is_the_highest_shift_within_the_allowed_shortfall(twentieths):
    def shortfall(level):
        return sum(
            max(level + step - value, 0)
            for step, value in zip((-4, 0, 0, 0, -2), twentieths, strict=True)
        )

    expected = max(level for level in range(21) if shortfall(level) <= 2) / 20
    assert rate(BANDS, np.array(twentieths) / 20)["alpha_w"] == pytest.approx(expected)
