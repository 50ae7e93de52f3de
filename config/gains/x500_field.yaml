# Made by: flightgraph calibrate forest --seed 1 --set vehicle=x500 --set forest.count=12 --only 'Q_*,F_*' --from-px4
Q_goal: -0.38705
Q_vertical_obs: 0.31237
F_goal_const: 2.3854
F_sat: 0.14149
F_fac_squash: 3.105
