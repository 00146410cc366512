from ratelimit_lab.algorithms.units import ratio


class AIMD:
    """A limit that creeps up while the backend is well, and is cut sharply when it is not."""

    def __init__(self, least: float, most: float, increase: float = 1, decrease: float = 0.5) -> None:
        if ratio("least", least) > ratio("most", most):
            raise ValueError(f"most must be at least as large as least ({least}), not {most}")
        if ratio("decrease", decrease) >= 1:
            raise ValueError(f"decrease is the share of the limit that is kept, so it must be under 1, not {decrease}")
        ratio("increase", increase)
        self.least, self.most, self.increase, self.decrease = least, most, increase, decrease
        self.limit = most

    def update(self, overloaded: bool) -> float:
        if overloaded:
            self.limit = max(self.least, self.limit * self.decrease)  # multiplicative decrease
        else:
            self.limit = min(self.most, self.limit + self.increase)  # additive increase
        return self.limit
