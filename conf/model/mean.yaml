# The mean of the training curves.
name: mean
kind: mean
