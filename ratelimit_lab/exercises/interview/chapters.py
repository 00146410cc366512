"""The chapters that a question can send its reader back to."""

from typing import NamedTuple


class Chapter(NamedTuple):
    notebook: str
    title: str

    @property
    def link(self) -> str:
        """Its address, from a notebook in notebooks/interview/."""
        return f"../{self.notebook}.ipynb"


CHAPTERS = {
    1: Chapter("01_why_limit", "Why limit"),
    2: Chapter("02_fixed_window", "Fixed window"),
    3: Chapter("03_sliding_windows", "Sliding windows"),
    4: Chapter("04_token_bucket", "Token bucket"),
    5: Chapter("05_leaky_bucket", "Leaky bucket"),
    6: Chapter("06_compare", "Side by side"),
    7: Chapter("07_guava", "Guava"),
    8: Chapter("08_nginx", "nginx"),
    9: Chapter("09_redis", "Redis"),
    10: Chapter("10_many_nodes", "Many nodes"),
    11: Chapter("11_in_production", "In production"),
    12: Chapter("12_choose_your_limits", "Choose your limits"),
}
