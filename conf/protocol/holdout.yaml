# @package protocols.holdout
# One fixed split: the study's `test` specimens, or else this share of its groups.
name: holdout
test_share: 0.35
