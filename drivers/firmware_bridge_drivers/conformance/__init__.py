"""What every driver must do, as checks that need nothing but its `Make`. They run in simulated time, with no ports.

    @pytest.mark.parametrize("check", conformance.CHECKS)
    def test_conformance(check):
        check(MAKE)

Or, for an installed driver: `python -m firmware_bridge_drivers.conformance NAME`.
"""

from firmware_bridge_drivers.conformance.bench import Bench, ConformanceError
from firmware_bridge_drivers.conformance.checks import CHECKS
from firmware_bridge_drivers.conformance.fuzzing import fuzz

__all__ = ["CHECKS", "Bench", "ConformanceError", "fuzz"]
