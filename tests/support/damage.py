"""Hypothesis strategies for arbitrary and damaged JSON data."""

import copy

from hypothesis import strategies as st

ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 22)
    | st.sampled_from([10**30, -(10**400), "A", "L", "roll", "claim", "tie", "time_up", "view"])
    | st.floats()
    | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=5,
)


@st.composite
def damaged(draw, data):
    """A copy of the data with one part, at any depth, replaced or removed."""
    whole = copy.deepcopy(data)
    holder = whole
    for depth in reversed(range(draw(st.integers(1, 7)))):
        key = draw(
            st.sampled_from(list(holder if isinstance(holder, dict) else range(len(holder))))
        )
        if not (depth and holder[key] and isinstance(holder[key], dict | list)):
            break
        holder = holder[key]
    if draw(st.integers(0, 4)):
        holder[key] = draw(ANYTHING)
    else:
        del holder[key]
    return whole
