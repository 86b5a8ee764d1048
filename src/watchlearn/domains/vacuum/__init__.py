"""The vacuum world of Gunaratne, Esfandiari and Fawaz (2018): maps, rules and experts."""
