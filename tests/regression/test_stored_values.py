"""No descriptor's numbers change by accident. This needs nothing from outside the repository."""

import numpy as np
import pytest

from tests.regression.cases import CASES, STORED, numbers

# Single precision rounds differently from one processor to the next, and most in weak bands.
RELATIVE = 5e-4
# The last digit of a pitch can move the search for a harmonic by a bin.
OF_HARMONICS = 5e-3
OF_LARGEST = 1e-4
OF_LARGEST_POWER = 1e-9


@pytest.mark.parametrize("case", CASES)
def test_the_samples_give_the_stored_numbers(case):
    with np.load(STORED) as file:
        stored = {key.split("/")[1]: file[key] for key in file if key.startswith(f"{case}/")}
    found = numbers(CASES[case]())
    assert found.keys() == stored.keys()
    for name, expected in stored.items():
        share = OF_LARGEST_POWER if name.startswith(("envelope", "power")) else OF_LARGEST
        if name.startswith(("events", "silence")) or name.endswith(".shape"):
            np.testing.assert_allclose(found[name], expected, rtol=1e-9, err_msg=name)
        else:
            # A projection's first column is a norm, which is hundreds of times the others.
            sizes = expected[..., 1:] if name.startswith("projection") else expected
            floor = share * np.abs(sizes).max()
            relative = OF_HARMONICS if name.startswith("harmonic_spectral") else RELATIVE
            np.testing.assert_allclose(found[name], expected, relative, floor, err_msg=name)
