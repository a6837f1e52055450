config:
  keepDays: 400
