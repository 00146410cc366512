"""The course's terms in English and Chinese."""

from typing import NamedTuple

from ratelimit_lab.exercises.interview.content import read_toml


class Term(NamedTuple):
    english: str
    chinese: str
    pinyin: str
    chapter: int
    meaning: str


GLOSSARY = {
    heading: [Term(english, *fields) for english, fields in terms.items()]
    for heading, terms in read_toml("glossary.toml").items()
}
