import pytest
from threadpoolctl import ThreadpoolController

import foldwise.outcomes  # noqa: F401  # loads both BLAS libraries, so that both can be limited

CONTROLLER = ThreadpoolController()


@pytest.fixture(autouse=True)
def one_blas_thread():
    """As in the product's workers."""
    with CONTROLLER.limit(limits=1, user_api="blas"):
        yield
