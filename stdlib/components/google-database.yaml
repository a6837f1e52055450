description: A PostgreSQL or MySQL database on Google Cloud (Cloud SQL). It is private, encrypted and backed up, and its password is generated.

providers:
  google: { source: terraform:hashicorp/google, version: "~> 7.33" }

inputs:
  network:
    description: The std:GoogleNetwork to put it in.
    fields:
      id: { type: string, description: The id of a VPC network that has private services access. }
      region: { type: string, description: The region of the subnet. }
      subnet: { type: string, description: The id of the subnet for Cloud Run. }
  engine: { default: postgres, allowed: [postgres, mysql], description: The kind of database. }
  version:
    optional: true
    pattern: '^(1[4-9]|[2-9]\d|[89]\.\d)$'
    message: Give a major version, such as 17 for PostgreSQL (14 or later) or 8.4 for MySQL.
    description: The major version. If left out, it is 17 for PostgreSQL and 8.4 for MySQL. Google applies minor updates.
  size:
    default: db-f1-micro
    pattern: '^db-'
    message: Give a Cloud SQL tier, such as db-g1-small, or db-custom-2-7680 for 2 processors and 7680 MB.
    description: The tier, such as db-custom-2-7680 for 2 processors and 7680 MB. Changing it restarts the database.
  standby: { type: boolean, default: false, description: Keeps a copy in a second zone that takes over after a failure. It doubles the price. }
  keepBackupsDays:
    type: integer
    default: 7
    min: 7
    max: 364
    description: For how many days its daily backups are kept. It can be restored to any moment of the last seven.
  labels: { type: map, values: string, default: {}, description: The labels of the database. }

variables:
  isMysql: ${inputs.engine = 'mysql'}
  version: >-
    ${($usual := isMysql ? '8.4' : '17'; $version := inputs.version ?? $usual;
    $contains($version, '.') = isMysql ? $version
    : $error($version & ' is not a version of ' & inputs.engine & '. Try ' & $usual))}

resources:
  # It is kept from the first deployment, so that a rename with an alias replaces nothing.
  name:
    type: core:Value
    properties:
      input: >-
        ${($words := $replace($lowercase('db-' & project & '-' & stack & '-' & component.name), /[^a-z0-9]+/, '-');
        $replace($substring($words, 0, 40), /-$/, '') & '-' & $substring($sha256(project & '/' & stack & '/' & component.address), 0, 8))}
    options: { ignoreChanges: [input] }

  # Special characters would need escaping in an address.
  password:
    type: random:Password
    properties: { length: 32, special: false }

  # Google encrypts the disk by default.
  instance:
    type: google_sql_database_instance
    properties:
      name: ${name.output}
      region: ${inputs.network.region}
      database_version: ${$uppercase(inputs.engine)}_${$replace(version, '.', '_')}
      # The option "protect" and the guard against data loss do this job.
      deletion_protection: false
      settings:
        tier: ${inputs.size}
        # New versions default to Enterprise Plus, which refuses the small tiers.
        edition: "${$contains(inputs.size, /^db-(perf-optimized|c4a)-/) ? 'ENTERPRISE_PLUS' : 'ENTERPRISE'}"
        availability_type: "${inputs.standby ? 'REGIONAL' : 'ZONAL'}"
        # The disk starts at 10 GB. Its size is not stated, because one below the grown size would replace the instance.
        disk_autoresize: true
        ip_configuration: { ipv4_enabled: false, private_network: '${inputs.network.id}', ssl_mode: ENCRYPTED_ONLY }
        backup_configuration:
          enabled: true
          binary_log_enabled: "${isMysql ? true : null}"
          point_in_time_recovery_enabled: "${isMysql ? null : true}"
          transaction_log_retention_days: 7
          # Seven days of logs need the backup from the day before them too.
          backup_retention_settings: { retained_backups: '${inputs.keepBackupsDays + 1}' }
        final_backup_config: { enabled: true, retention_days: 30 }
        user_labels: ${inputs.labels}

  # These two go with the instance. Dropped first, the data would be missing from the final backup,
  # and PostgreSQL refuses to drop a user who owns tables.
  database:
    type: google_sql_database
    properties: { name: app, instance: '${instance.name}', deletion_policy: ABANDON }
  user:
    type: google_sql_user
    properties:
      name: app
      host: "${isMysql ? '%' : null}"
      instance: ${instance.name}
      password: ${password.result}
      deletion_policy: ABANDON
    options: { holdsData: false }

outputs:
  instance: ${instance.name}
  connectionName: ${instance.connection_name}
  password: ${password.result}
  connection:
    host: ${instance.private_ip_address}
    port: "${isMysql ? 3306 : 5432}"
    name: ${database.name}
    user: ${user.name}
    password: ${password.result}
