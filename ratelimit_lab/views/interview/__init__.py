"""What the interview notebooks show, apart from graded code."""

from ratelimit_lab.views.interview.design import design_diagram, sizing_calculator
from ratelimit_lab.views.interview.mock import example_scorecard, mock_interview
from ratelimit_lab.views.interview.pages import follow_up, glossary
from ratelimit_lab.views.interview.quiz import quiz

__all__ = [
    "design_diagram",
    "example_scorecard",
    "follow_up",
    "glossary",
    "mock_interview",
    "quiz",
    "sizing_calculator",
]
