# Real, with the defaults of the program.
