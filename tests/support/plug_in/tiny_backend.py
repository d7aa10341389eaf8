"""The least that a backend can be."""


class Tiny:
    name = "tiny"

    def solutions(self, problem, control):
        options = list(problem.numbered_options())
        low, high = problem.low.tolist(), problem.high.tolist()

        def search(covered, chosen):
            control.check()
            item = next((i for i, n in enumerate(covered) if n < low[i] == high[i] == 1), None)
            if item is None and all(n >= least for n, least in zip(covered, low, strict=True)):
                yield chosen
            for number, option in enumerate(options):
                if item in option and all(covered[i] < high[i] for i in option):
                    after = [n + (i in option) for i, n in enumerate(covered)]
                    yield from search(after, [*chosen, number])

        return search([0] * problem.n_items, [])
