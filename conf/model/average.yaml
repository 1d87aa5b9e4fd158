# The mean of the four learners.
defaults:
  - lasso@members.lasso
  - enet@members.enet
  - krr@members.krr
  - gboost@members.gboost
  - _self_

name: average
kind: average
