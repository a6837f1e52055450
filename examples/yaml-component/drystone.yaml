name: teams
description: The same storage for every team, from one component

config:
  teams: { type: list, items: string, default: [sales, support] }

providers:
  aws:
    config:
      region: eu-west-1

resources:
  storage:
    type: ./components/team-storage.yaml
    forEach: ${config.teams}
    properties:
      team: ${each.key}
      tables: [customers]

outputs:
  buckets: ${storage.*.bucket}
