"""One file for each coding exercise, named eNN_name.py. NN is its place in the course."""
