"""The strategy that counts a problem with multiplicities in another form. Read `strategy.py`."""
