import pytest

pytest.register_assert_rewrite("tests.proving_ground.checks")
