"""Running an answer, finding where it goes wrong, and surviving whatever it does."""
