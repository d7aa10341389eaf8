"""A plug-in for pytest that gives the marker `property` to each test that draws its inputs.

Hypothesis marks only the tests that `given` decorates. Many of ours apply `given` to a function
inside the test, so that they can assert afterwards which paths the examples took.
"""

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "property: draws its inputs with Hypothesis")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_decorated = getattr(item.function, "is_hypothesis_test", False)
        if is_decorated or "given" in item.function.__code__.co_names:
            item.add_marker(pytest.mark.property)
