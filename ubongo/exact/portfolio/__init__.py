"""Strategies that work on one problem side by side, and the scheduler that gives out work."""
