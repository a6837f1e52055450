name: project
description: Files on this computer

# Values that may differ from stack to stack. To change one: drystone config set greeting Welcome
config:
  greeting: { default: Hello, description: How each note starts }
  people: { type: list, items: string, default: [team, guests], description: One note for each }

# The resources that should exist. To see every property of a type: drystone explain local:File
resources:
  code:
    type: random:String
    properties:
      length: 8

  notes:
    type: local:File
    forEach: ${config.people}
    properties:
      path: out/${stack}/${each.key}.txt
      content: |
        ${config.greeting}, ${each.key}. Your code is ${code.result}.

# Values to show after a deployment.
outputs:
  files: ${notes.*.path}
