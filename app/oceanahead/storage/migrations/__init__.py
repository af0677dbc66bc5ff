"""Each change to the stored format is a file `versions/NNNN_what.py`, whose revision is its number."""
