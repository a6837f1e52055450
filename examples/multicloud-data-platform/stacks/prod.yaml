config:
  keepDays: 730
