# Made by: flightgraph calibrate grove --seed 1 --set vehicle=x500 --only 'Q_*,F_*' --from-px4
Q_goal: -2.9955
Q_vertical_obs: 0.19377
F_goal_const: 1.6089
F_sat: 0.030261
F_fac_squash: 1.6512
