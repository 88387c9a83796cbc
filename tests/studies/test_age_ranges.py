"""The ages that a class is taken to stand for."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hearwhy.training.peers import _age_range


@given(st.lists(st.integers(20, 90), min_size=1, max_size=12))
def test_the_range_holds_the_middle_speakers_however_few_they_are(ages):
    ages = np.sort(np.array(ages, dtype=float))
    youngest, oldest = _age_range(ages, np.arange(len(ages)), float(np.ptp(ages)))
    assert youngest <= ages[(len(ages) - 1) // 2] <= ages[len(ages) // 2] <= oldest
