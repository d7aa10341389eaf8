"""The strategy of `plain.py`, with kernels to make its orders."""

from ubongo.exact.orders.compiled import CompiledRunner
from ubongo.exact.problem.exact_cover import has_free_options, palette_of

from .plain import PlainOrdering


class Ordering(PlainOrdering):
    name = "order"
    runner = CompiledRunner
    markup = 1

    def applies(self) -> bool:
        """A scan lists too, but it takes no colours, and lists no problem that was rewritten."""
        if self.goal.listing:
            return not (palette_of(self.problem) or has_free_options(self.problem))
        return True
