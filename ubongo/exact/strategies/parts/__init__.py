"""The strategy that counts a problem's independent parts apart, and multiplies their counts.

Read `strategy.py` first. `separating.py` finds the parts.
"""
