"""Traffic, and models that run in simulated time."""
