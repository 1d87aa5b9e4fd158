# @package protocols.cv
# Each group is left out in turn. With more groups than this, grouped k-fold is used.
name: cv
leave_one_out_up_to: 20
folds: 10
