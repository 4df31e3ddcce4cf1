import pytest

from tests.support.products import open_product


@pytest.fixture
def product():
    with open_product() as product:
        yield product
