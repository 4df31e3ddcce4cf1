from contextlib import closing

import pytest

from tests.access.hosted import Provider, Visitor, hosted_app


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture
def visitor(stack, provider):
    return Visitor(hosted_app(stack, provider), provider)
