# Made by: flightgraph calibrate grove --seed 1 --set vehicle=rp1 --only 'Q_*,F_*' --from-px4
Q_goal: -3.443
Q_vertical_obs: 0.22311
F_goal_const: 0.2835
F_sat: 0.034659
F_fac_squash: 0.25793
