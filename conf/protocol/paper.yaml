# @package protocols.paper
# The holdout split, with the spread tuned on the specimens that score it. Never ranked.
name: paper
