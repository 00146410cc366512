"""One file for each bug hunt, named hNN_name.py. A name tells the story and never gives the bug away."""
