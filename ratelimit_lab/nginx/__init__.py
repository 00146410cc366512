"""nginx itself: config text for a rule, and a private real nginx to check the model against."""
