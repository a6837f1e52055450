description: A PostgreSQL or MySQL database on AWS (RDS). It is private, encrypted and backed up, and its password is generated.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  network:
    description: The std:AwsNetwork to put it in.
    fields:
      id: { type: string, description: The id of the VPC. }
      range: { type: string, description: "Its addresses, such as 10.0.0.0/16." }
      privateSubnets: { type: list, items: string, min: 2, description: The ids of private subnets in different zones. }
      publicSubnets: { type: list, items: string, default: [], description: The ids of public subnets in the same zones. }
  engine: { default: postgres, allowed: [postgres, mysql], description: The kind of database. }
  version:
    optional: true
    pattern: '^(1[5-9]|[2-9]\d|[89]\.\d)$'
    message: Give a major version, such as 17 for PostgreSQL (15 or later) or 8.4 for MySQL.
    description: The major version. If left out, it is 17 for PostgreSQL and 8.4 for MySQL. AWS applies minor updates.
  size:
    default: db.t4g.micro
    pattern: '^db\.'
    message: Give an RDS instance class, such as db.t4g.small or db.m7g.large.
    description: The instance class, such as db.m7g.large. Changing it restarts the database.
  storageGb:
    { type: integer, default: 20, min: 20, max: 13000, description: The disk to start with. It grows by itself to five times this. }
  standby: { type: boolean, default: false, description: Keeps a copy in a second zone that takes over after a failure. It doubles the price. }
  keepBackupsDays: { type: integer, default: 7, min: 1, max: 35, description: For how many days it can be restored to any moment. }
  fromSnapshot: { type: string, optional: true, description: The name of a snapshot to start from. Setting it later replaces the database. }
  keepLogsDays:
    type: integer
    default: 30
    allowed: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    description: For how many days its logs are kept.
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  engines:
    postgres: { version: '17', port: 5432, log: postgresql }
    mysql: { version: '8.4', port: 3306, log: error }
  engine: ${engines[inputs.engine]}
  version: >-
    ${($version := inputs.version ?? engine.version;
    $contains($version, '.') = (inputs.engine = 'mysql') ? $version
    : $error($version & ' is not a version of ' & inputs.engine & '. Try ' & engine.version))}

resources:
  # The start of the real names. It is kept from the first deployment, so that a rename with an alias replaces nothing.
  name:
    type: core:Value
    properties:
      input: >-
        ${($words := $replace($lowercase(project & '-' & stack & '-' & component.name), /[^a-z0-9]+/, '-');
        $replace($substring($words, 0, 23), /-$/, '') & '-' & $substring($sha256(project & '/' & stack & '/' & component.address), 0, 8))}
    options: { ignoreChanges: [input] }

  # RDS refuses some special characters, and others would need escaping in an address.
  password:
    type: random:Password
    properties: { length: 32, special: false }
  secret:
    type: aws:secretsmanager:Secret
    properties:
      description: The password of the database ${name.output}
      value: ${password.result}
      tags: ${inputs.tags}

  # Only what belongs to this group can connect.
  clients:
    type: aws_security_group
    properties:
      { name_prefix: '${name.output}-clients-', description: Clients of a database, vpc_id: '${inputs.network.id}', tags: '${inputs.tags}' }
  firewall:
    type: aws_security_group
    properties: { name_prefix: '${name.output}-', description: A database, vpc_id: '${inputs.network.id}', tags: '${inputs.tags}' }
  inbound:
    type: aws_vpc_security_group_ingress_rule
    properties:
      <<: &port { ip_protocol: tcp, from_port: '${engine.port}', to_port: '${engine.port}', tags: '${inputs.tags}' }
      security_group_id: ${firewall.id}
      referenced_security_group_id: ${clients.id}
  outbound:
    type: aws_vpc_security_group_egress_rule
    properties:
      <<: *port
      security_group_id: ${clients.id}
      referenced_security_group_id: ${firewall.id}
  subnets:
    type: aws_db_subnet_group
    properties: { name: '${name.output}', subnet_ids: '${inputs.network.privateSubnets}', tags: '${inputs.tags}' }

  # PostgreSQL 15 and later refuses connections without TLS by default.
  settings:
    type: aws_db_parameter_group
    when: ${inputs.engine = 'mysql'}
    properties:
      name_prefix: ${name.output}-
      family: mysql${version}
      parameter: [{ name: require_secure_transport, value: '1' }]
      tags: ${inputs.tags}

  # RDS would make this log group by itself, with no expiry. Logs do not stand in the way of a delete.
  logs:
    type: aws_cloudwatch_log_group
    properties:
      name: /aws/rds/instance/${name.output}/${engine.log}
      retention_in_days: ${inputs.keepLogsDays}
      tags: ${inputs.tags}
    options: { holdsData: false }

  # A snapshot outlives its database, so each database of this name needs another name for its last one.
  snapshotSuffix:
    type: random:String
    properties: { length: 8, upperCase: false, triggers: ['${inputs.engine}', '${inputs.fromSnapshot ?? null}', '${inputs.network.id}'] }

  instance:
    type: aws_db_instance
    properties:
      identifier: ${name.output}
      engine: ${inputs.engine}
      engine_version: ${version}
      instance_class: ${inputs.size}
      db_name: app
      username: app
      password: ${password.result}
      port: ${engine.port}
      storage_type: gp3
      allocated_storage: ${inputs.storageGb}
      max_allocated_storage: ${inputs.storageGb * 5}
      storage_encrypted: true
      publicly_accessible: false
      multi_az: ${inputs.standby}
      db_subnet_group_name: ${subnets.name}
      vpc_security_group_ids: ['${firewall.id}']
      parameter_group_name: ${settings.name ?? null}
      backup_retention_period: ${inputs.keepBackupsDays}
      copy_tags_to_snapshot: true
      delete_automated_backups: false
      final_snapshot_identifier: ${name.output}-final-${snapshotSuffix.result}
      snapshot_identifier: ${inputs.fromSnapshot ?? null}
      enabled_cloudwatch_logs_exports: ['${engine.log}']
      allow_major_version_upgrade: true
      apply_immediately: true
      tags: ${inputs.tags}
    options: { dependsOn: [logs, secret] }

outputs:
  identifier: ${instance.identifier}
  password: ${password.result}
  connection:
    host: ${instance.address}
    port: ${engine.port}
    name: app
    user: app
    passwordArn: ${secret.arn}
    securityGroup: ${clients.id}
