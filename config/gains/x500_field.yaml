# Made by: flightgraph calibrate grove --seed 1 --set vehicle=x500 --only 'Q_*,F_*' --from-px4
Q_goal: -1.0736
Q_vertical_obs: 0.36899
F_goal_const: 3.0738
F_sat: 0.03766
F_fac_squash: 3.2803
