description: A private bucket and some tables, all tagged with their team

inputs:
  team: { type: string, pattern: '^[a-z]+$', message: "A team's name has only small letters." }
  tables: { type: list, items: string, default: [] }

variables:
  tags: { owner: '${inputs.team}' }

resources:
  files:
    type: std:SecureBucket
    properties:
      tags: ${tags}

  tables:
    type: aws:dynamodb:Table
    forEach: ${inputs.tables}
    properties:
      name: ${project}-${stack}-${inputs.team}-${each.key}
      partitionKey: { name: id, type: string }
      tags: ${tags}

outputs:
  bucket: ${files.name}
  tables: ${tables.*.name}
