# Made by: flightgraph calibrate forest --seed 1 --set vehicle=rp1 --set forest.count=12 --only 'Q_*,F_*' --from-px4
Q_goal: -0.44727
Q_vertical_obs: 0.44243
F_goal_const: 2.037
F_sat: 0.14432
F_fac_squash: 2.1006
