name: Drystone

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: '17 3 * * *'

permissions:
  contents: read
  id-token: write

env:
  DRYSTONE_STACK: prod
  DRYSTONE_URL: ${{ vars.DRYSTONE_URL }}

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: eu-west-1
      - run: npm install --no-save "$DRYSTONE_URL"

      - name: Check for drift
        if: github.event_name == 'schedule'
        run: npx drystone drift

      - name: Plan
        if: github.event_name != 'schedule'
        run: npx drystone preview --markdown --out plan.out | tee plan.md "$GITHUB_STEP_SUMMARY"

      # A plan that is refused is posted too, since it says why.
      - name: Post the plan
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file plan.md

      - if: github.event_name == 'push'
        uses: actions/upload-artifact@v4
        with: { name: plan, path: plan.out }

  apply:
    if: github.event_name == 'push'
    needs: plan
    runs-on: ubuntu-latest
    environment: prod
    concurrency: drystone-prod
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.AWS_ROLE }}
          aws-region: eu-west-1
      - run: npm install --no-save "$DRYSTONE_URL"
      - uses: actions/download-artifact@v4
        with: { name: plan }
      - run: npx drystone up --plan plan.out --yes --lock-timeout 10m
