name: shop
description: Tables and a bucket, declared in TypeScript
program: ./main.ts

config:
  tables: { items: string, default: [orders, carts], description: The names of the tables. }
  backups: { default: false, description: Whether to keep a bucket for backups. }

providers:
  aws:
    config:
      region: eu-west-1
