"""Interview practice that is not code: questions, a glossary, system design and the mock interview."""
