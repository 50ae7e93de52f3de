# Made by: flightgraph calibrate grove --seed 1 --set vehicle=rp1 --only 'Q_*,F_*' --from-px4
Q_goal: -1.7019
Q_vertical_obs: 0.37581
F_goal_const: 0.49815
F_sat: 0.070913
F_fac_squash: 0.56307
