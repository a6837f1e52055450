# A rehearsal against emulated clouds on this computer.
sandbox: true
config:
  keepDays: 7
