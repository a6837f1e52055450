// Types of hashicorp/aws that work on moto, in pairs of a parent and a child that refers to it.
//
// Queues, instances, databases and keys are left out because the provider waits long for them. These are left out
// because of defects of moto 5.1.22:
// - aws_api_gateway_resource and aws_ssm_maintenance_window cannot be updated.
// - aws_ssm_maintenance_window_target is not read back, and aws_apigatewayv2_model cannot be listed.
// - aws_api_gateway_request_validator and aws_network_acl give the wrong error once they are gone.
// - Every put of an aws_cloudwatch_log_metric_filter adds another.
// - An edit of an IAM group's path, force_destroy on an IAM user, and the tags of a bucket or a user pool all fail.

/**
 * Text in `properties` may hold these blanks, which `propertiesOf` fills: `<name>`, `<number>`, `<edit>`, `<replace>`,
 * and `<parent.ATTRIBUTE>`.
 */
export interface Kind {
  type: string;
  /**
   * What `<name>` is to the cloud. A `key` is unique, within the parent if there is one. A `prefix` starts a generated
   * name. A `label` may repeat, because the server chooses the id. With `none` there is no name, and a parent has one
   * such child.
   */
  naming: 'key' | 'prefix' | 'label' | 'none';
  properties: Record<string, unknown>;
  /** Two values for `<edit>`. Going from one to the other updates the object in place. */
  edit?: readonly [Scalar, Scalar];
  /** Two values for `<replace>`. Going from one to the other replaces the object. */
  replace?: readonly [Scalar, Scalar];
  /** A create succeeds over an object that exists already. */
  overwrites?: true;
  /** The provider renames it in place, and moto gets that wrong, so its name must not change. */
  keepsName?: true;
}

export interface Pair {
  parent: Kind;
  child: Kind;
  /** The provider waits for five seconds or more in a create, an update or a delete. */
  slow?: true;
}

type Scalar = string | number | boolean;

const ACCOUNT = '123456789012';
const WORDS = ['first', 'second'] as const;
const ACTIONS = ['s3:GetObject', 's3:PutObject'] as const;
const PATHS = ['/first/', '/second/'] as const;
const POLICY_ARNS = [`arn:aws:iam::${ACCOUNT}:policy/support-a`, `arn:aws:iam::${ACCOUNT}:policy/support-b`] as const;
const TAGS = { Name: '<name>', edit: '<edit>' };

const policy = (statement: object) =>
  JSON.stringify({ Statement: [{ Effect: 'Allow', ...statement }], Version: '2012-10-17' });
const permit = (Action: string) => policy({ Action, Resource: '*' });
const TRUST = policy({ Action: 'sts:AssumeRole', Principal: { Service: 'lambda.amazonaws.com' } });
const grant = (Action: string, Resource?: string) =>
  policy({ Action, Principal: { AWS: `arn:aws:iam::${ACCOUNT}:root` }, Resource, Sid: '<edit>' });

/** Some kinds name these objects in plain text, so they must exist before those are created. */
export const SUPPORT = [
  { type: 'aws_iam_role', properties: { name: 'support-role', assume_role_policy: TRUST } },
  { type: 'aws_iam_policy', properties: { name: 'support-a', policy: permit(ACTIONS[0]) } },
  { type: 'aws_iam_policy', properties: { name: 'support-b', policy: permit(ACTIONS[1]) } },
  { type: 'aws_iam_group', properties: { name: 'support-a' } },
  { type: 'aws_iam_group', properties: { name: 'support-b' } },
] as const;

const family = (parent: Kind, children: Kind[], slow?: 'slow'): Pair[] =>
  children.map((child) => ({ parent, child, ...(slow && { slow: true }) }));

const inlinePolicy = (owner: string): Kind => ({
  type: `aws_iam_${owner}_policy`,
  naming: 'key',
  properties: { [owner]: '<parent.name>', name: '<name>', policy: permit('<edit>') },
  edit: ACTIONS,
  overwrites: true,
});

const attachment = (owner: string): Kind => ({
  type: `aws_iam_${owner}_policy_attachment`,
  naming: 'none',
  properties: { [owner]: '<parent.name>', policy_arn: '<replace>' },
  replace: POLICY_ARNS,
  overwrites: true,
});

export const PAIRS: readonly Pair[] = [
  ...family(
    {
      type: 'aws_iam_role',
      naming: 'key',
      properties: {
        name: '<name>',
        assume_role_policy: TRUST,
        description: '<edit>',
        path: '<replace>',
        force_detach_policies: true,
      },
      edit: WORDS,
      replace: PATHS,
    },
    [inlinePolicy('role'), attachment('role')],
  ),
  ...family(
    {
      type: 'aws_iam_user',
      naming: 'key',
      properties: { name: '<name>', path: '<edit>' },
      edit: PATHS,
    },
    [
      inlinePolicy('user'),
      attachment('user'),
      {
        type: 'aws_iam_user_group_membership',
        naming: 'none',
        properties: { user: '<parent.name>', groups: ['<edit>'] },
        edit: ['support-a', 'support-b'],
        overwrites: true,
      },
      {
        type: 'aws_iam_access_key',
        naming: 'none',
        properties: { user: '<parent.name>', status: '<edit>' },
        edit: ['Active', 'Inactive'],
      },
    ],
  ),
  ...family({ type: 'aws_iam_group', naming: 'key', properties: { name: '<name>' } }, [
    inlinePolicy('group'),
    attachment('group'),
  ]),
  ...family(
    { type: 'aws_s3_bucket', naming: 'key', properties: { bucket: '<name>', force_destroy: true }, overwrites: true },
    [
      {
        type: 'aws_s3_object',
        naming: 'key',
        properties: { bucket: '<parent.bucket>', key: '<name>', content: '<edit>' },
        edit: WORDS,
        overwrites: true,
      },
      {
        type: 'aws_s3_bucket_policy',
        naming: 'none',
        properties: { bucket: '<parent.bucket>', policy: grant('s3:GetBucketWebsite', '<parent.arn>') },
        edit: WORDS,
        overwrites: true,
      },
      {
        type: 'aws_s3_bucket_cors_configuration',
        naming: 'none',
        properties: {
          bucket: '<parent.bucket>',
          cors_rule: [{ allowed_methods: ['<edit>'], allowed_origins: ['*'] }],
        },
        edit: ['GET', 'PUT'],
        overwrites: true,
      },
      {
        type: 'aws_s3_bucket_public_access_block',
        naming: 'none',
        properties: { bucket: '<parent.bucket>', block_public_acls: '<edit>' },
        edit: [true, false],
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_ecr_repository',
      naming: 'key',
      properties: {
        name: '<name>',
        image_tag_mutability: '<edit>',
        encryption_configuration: [{ encryption_type: '<replace>' }],
        force_delete: true,
      },
      edit: ['MUTABLE', 'IMMUTABLE'],
      replace: ['AES256', 'KMS'],
    },
    [
      {
        type: 'aws_ecr_repository_policy',
        naming: 'none',
        properties: { repository: '<parent.name>', policy: grant('ecr:ListImages') },
        edit: WORDS,
        overwrites: true,
      },
      {
        type: 'aws_ecr_lifecycle_policy',
        naming: 'none',
        properties: {
          repository: '<parent.name>',
          policy: JSON.stringify({
            rules: [
              {
                action: { type: 'expire' },
                description: '<replace>',
                rulePriority: 1,
                selection: { countNumber: 5, countType: 'imageCountMoreThan', tagStatus: 'any' },
              },
            ],
          }),
        },
        replace: WORDS,
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_cloudwatch_log_group',
      naming: 'key',
      properties: { name: '<name>', retention_in_days: '<edit>' },
      edit: [7, 14],
    },
    [
      {
        type: 'aws_cloudwatch_log_stream',
        naming: 'key',
        properties: { log_group_name: '<parent.name>', name: '<name>' },
      },
    ],
  ),
  ...family(
    {
      type: 'aws_sns_topic',
      naming: 'key',
      properties: { name: '<name>', display_name: '<edit>' },
      edit: WORDS,
      overwrites: true,
    },
    [
      {
        type: 'aws_sns_topic_subscription',
        naming: 'key',
        properties: {
          topic_arn: '<parent.arn>',
          protocol: 'sqs',
          endpoint: `arn:aws:sqs:us-east-1:${ACCOUNT}:<name>`,
          raw_message_delivery: '<edit>',
        },
        edit: [true, false],
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_cloudwatch_event_rule',
      naming: 'prefix',
      properties: { name_prefix: '<name>-', schedule_expression: 'rate(5 minutes)', description: '<edit>' },
      edit: WORDS,
    },
    [
      {
        type: 'aws_cloudwatch_event_target',
        naming: 'key',
        properties: { rule: '<parent.name>', target_id: '<name>', arn: `arn:aws:sqs:us-east-1:${ACCOUNT}:<edit>` },
        edit: WORDS,
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_vpc',
      naming: 'label',
      properties: { cidr_block: '<replace>', tags: TAGS },
      edit: WORDS,
      replace: ['10.0.0.0/16', '10.0.0.0/17'],
    },
    [
      {
        type: 'aws_subnet',
        naming: 'label',
        properties: {
          vpc_id: '<parent.id>',
          cidr_block: '10.0.<number>.0/24',
          availability_zone: '<replace>',
          tags: TAGS,
        },
        edit: WORDS,
        replace: ['us-east-1a', 'us-east-1b'],
      },
      {
        type: 'aws_security_group',
        naming: 'prefix',
        properties: {
          vpc_id: '<parent.id>',
          name_prefix: '<name>-',
          description: '<replace>',
          tags: { edit: '<edit>' },
        },
        edit: WORDS,
        replace: WORDS,
      },
      { type: 'aws_route_table', naming: 'label', properties: { vpc_id: '<parent.id>', tags: TAGS }, edit: WORDS },
      {
        type: 'aws_internet_gateway',
        naming: 'none',
        properties: { vpc_id: '<parent.id>', tags: { edit: '<edit>' } },
        edit: WORDS,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_secretsmanager_secret',
      naming: 'key',
      properties: { name: '<name>', description: '<edit>', recovery_window_in_days: 0 },
      edit: WORDS,
    },
    [
      {
        type: 'aws_secretsmanager_secret_policy',
        naming: 'none',
        properties: { secret_arn: '<parent.arn>', policy: grant('secretsmanager:GetSecretValue', '*') },
        edit: WORDS,
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_api_gateway_rest_api',
      naming: 'label',
      properties: { name: '<name>', description: '<edit>' },
      edit: WORDS,
    },
    [
      {
        type: 'aws_api_gateway_gateway_response',
        naming: 'none',
        properties: { rest_api_id: '<parent.id>', response_type: 'UNAUTHORIZED', status_code: '<edit>' },
        edit: ['401', '403'],
        overwrites: true,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_apigatewayv2_api',
      naming: 'label',
      properties: { name: '<name>', protocol_type: 'HTTP', description: '<edit>' },
      edit: WORDS,
    },
    [
      {
        type: 'aws_apigatewayv2_stage',
        naming: 'key',
        properties: { api_id: '<parent.id>', name: '<name>' },
      },
      {
        type: 'aws_apigatewayv2_route',
        naming: 'label',
        properties: { api_id: '<parent.id>', route_key: 'GET /<name>', operation_name: '<edit>' },
        edit: WORDS,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_cognito_user_pool',
      naming: 'label',
      properties: { name: '<name>' },
      keepsName: true,
    },
    [
      {
        type: 'aws_cognito_user_group',
        naming: 'key',
        properties: { user_pool_id: '<parent.id>', name: '<name>', description: '<edit>' },
        edit: WORDS,
      },
      {
        type: 'aws_cognito_user_pool_client',
        naming: 'label',
        properties: { user_pool_id: '<parent.id>', name: '<name>', refresh_token_validity: '<edit>' },
        edit: [7, 14],
      },
    ],
  ),
  ...family(
    {
      type: 'aws_glue_catalog_database',
      naming: 'key',
      properties: { catalog_id: ACCOUNT, name: '<name>', description: '<edit>' },
      edit: WORDS,
    },
    [
      {
        type: 'aws_glue_catalog_table',
        naming: 'key',
        properties: { catalog_id: ACCOUNT, database_name: '<parent.name>', name: '<name>', description: '<edit>' },
        edit: WORDS,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_iam_policy',
      naming: 'prefix',
      properties: { name_prefix: '<name>-', policy: permit('<edit>'), description: '<replace>' },
      edit: ACTIONS,
      replace: WORDS,
    },
    [
      // A parameter only refers to its parent, and does not vanish with it.
      {
        type: 'aws_ssm_parameter',
        naming: 'key',
        properties: {
          name: '/model/<parent.name>/<name>',
          type: 'String',
          value: '<parent.arn>',
          description: '<edit>',
        },
        edit: WORDS,
      },
    ],
  ),
  ...family(
    {
      type: 'aws_lambda_function',
      naming: 'key',
      properties: {
        function_name: '<name>',
        role: `arn:aws:iam::${ACCOUNT}:role/support-role`,
        package_type: 'Image',
        // Without this, moto reports an empty block, and every plan would remove it.
        image_config: [{ command: ['run'] }],
        image_uri: `${ACCOUNT}.dkr.ecr.us-east-1.amazonaws.com/support:latest`,
        description: '<edit>',
      },
      edit: WORDS,
    },
    [
      {
        type: 'aws_lambda_permission',
        naming: 'key',
        properties: {
          function_name: '<parent.function_name>',
          statement_id: '<name>',
          action: '<replace>',
          principal: 'events.amazonaws.com',
        },
        replace: ['lambda:InvokeFunction', 'lambda:GetFunction'],
      },
      {
        type: 'aws_lambda_alias',
        naming: 'key',
        properties: {
          function_name: '<parent.function_name>',
          name: '<name>',
          function_version: '$LATEST',
          description: '<edit>',
        },
        edit: WORDS,
      },
    ],
    'slow',
  ),
  ...family(
    {
      type: 'aws_dynamodb_table',
      naming: 'key',
      properties: {
        name: '<name>',
        billing_mode: 'PAY_PER_REQUEST',
        hash_key: 'id',
        attribute: [{ name: 'id', type: 'S' }],
        tags: { edit: '<edit>' },
      },
      edit: WORDS,
    },
    [
      {
        type: 'aws_dynamodb_table_item',
        naming: 'key',
        properties: {
          table_name: '<parent.name>',
          hash_key: 'id',
          item: JSON.stringify({ edit: { S: '<edit>' }, id: { S: '<name>' } }),
        },
        edit: WORDS,
      },
    ],
    'slow',
  ),
];

/** What fills the blanks of one object. */
export interface Choices {
  /** Lower-case letters and digits, at least three. */
  name: string;
  /** From 0 to 127, and different for the children of one parent. It is 0 if left out. */
  number?: number;
  /** Which of the two values to take. It is the first if left out. */
  edit?: 0 | 1;
  replace?: 0 | 1;
  /** How the program refers to the parent: `main` for Drystone, or `aws_vpc.main` for Terraform. */
  parent?: string;
}

/** Properties that suit both a Drystone program and a `.tf.json` file. */
export function propertiesOf(kind: Kind, { name, number = 0, edit = 0, replace = 0, parent }: Choices) {
  return fillBlanks(
    kind.properties,
    { name, number, edit: kind.edit?.[edit], replace: kind.replace?.[replace] },
    parent,
  );
}

/** A blank that is a whole text takes the type of its value. */
export function fillBlanks(properties: object, values: Record<string, Scalar | undefined>, parent?: string) {
  return JSON.parse(JSON.stringify(properties), (_key, part: unknown) => {
    if (typeof part !== 'string') return part;
    const whole = /^<(\w+)>$/.exec(part)?.[1];
    if (whole) return values[whole];
    return part
      .replaceAll(/<(\w+)>/g, (_blank, key: string) => String(values[key]))
      .replaceAll(/<parent\.(\w+)>/g, (_blank, attribute: string) => `\${${parent}.${attribute}}`);
  }) as Record<string, unknown>;
}
