"""What every layer needs: errors, limits, checks of arguments, wording, and `Control`."""
