name: shop
description: A DynamoDB table filled from a spreadsheet

providers:
  aws:
    config:
      region: eu-west-1

resources:
  countries:
    type: ./components/seeded-table.ts
    properties:
      keyColumn: code
      rows: ${$fromCsv($file('countries.csv'))}

outputs:
  table: ${countries.name}
  rows: ${countries.rows}
