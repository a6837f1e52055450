name: team-setup
description: The stacks, team and automation of the project shop on a team server

config:
  server: { type: string, default: 'http://127.0.0.1:8400', description: The address of the team server }
  members: { type: list, items: string, default: [], description: People who have an account on the server }
  repository: { type: string, default: 'https://git.example.com/acme/shop.git' }
  chat: { type: string, secret: true, optional: true, description: The address of a Slack webhook }

providers:
  drystone:
    config:
      url: ${config.server}

resources:
  session-key:
    type: random:Password

  europe:
    type: drystone:Environment
    properties:
      name: europe
      stacks: [shop/*]
      config:
        sessionKey: ${session-key.result}
      variables:
        AWS_REGION: eu-west-1

  stacks:
    type: drystone:Stack
    forEach: [test, prod]
    properties:
      project: shop
      name: ${each.key}
      requiresApproval: ${each.key = 'prod'}
      environments: ['${europe}']

  tier:
    type: drystone:Tag
    properties:
      stack: ${stacks.prod}
      name: tier
      value: production

  source:
    type: drystone:DeploymentSettings
    properties:
      stack: ${stacks.prod}
      git: { repository: '${config.repository}', branch: main }
      onPush: up

  drift-check:
    type: drystone:Schedule
    properties:
      stack: ${source.stack}
      name: mornings
      operation: drift
      cron: 30 6 * * MON-FRI
      timezone: Europe/Berlin

  developers:
    type: drystone:Team
    properties:
      name: developers
      members: ${config.members}
      grants:
        - { role: deployer, stack: '${stacks.test}' }
        - { role: requester, stack: '${stacks.prod}' }

  ci:
    type: drystone:Token
    properties:
      name: ci
      team: ${developers}

  chat:
    type: drystone:Webhook
    when: ${$exists(config.chat)}
    properties:
      name: chat
      stack: ${stacks.prod}
      url: ${config.chat}
      format: slack

outputs:
  ciToken: ${ci.token}
  ciTokenExpires: ${ci.expires}
