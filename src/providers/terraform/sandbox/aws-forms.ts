/**
 * The forms of AWS ids, ARNs and other outputs that do not follow from a type's name or its identity schema.
 *
 * A blank is one of the parts in aws.ts, or a property. Where a property may hold an ARN or a URL, `{name_in_KEY}` is
 * its last word, and `{path_in_KEY}` is all that follows its first slashes.
 */
import { byType } from './recipe.js';

/** The types whose id is a prefix and 17 hexadecimal digits. */
export const ID_PREFIXES: ReadonlyMap<string, string> = byType('aws_', {
  acl: 'network_acl default_network_acl',
  ami: 'ami ami_copy ami_from_instance',
  cgw: 'customer_gateway',
  dopt: 'vpc_dhcp_options dhcp_options',
  eigw: 'egress_only_internet_gateway',
  eipalloc: 'eip allocation',
  eipassoc: 'eip_association',
  eni: 'network_interface',
  fl: 'flow_log',
  fs: 'efs_file_system file_system fsx_lustre_file_system fsx_ontap_file_system fsx_windows_file_system',
  fsap: 'efs_access_point',
  fsmt: 'efs_mount_target',
  i: 'instance',
  igw: 'internet_gateway',
  ipam: 'vpc_ipam',
  'ipam-pool': 'vpc_ipam_pool',
  lt: 'launch_template',
  nat: 'nat_gateway',
  pcx: 'vpc_peering_connection',
  pl: 'ec2_managed_prefix_list prefix_list',
  rtb: 'route_table default_route_table',
  rtbassoc: 'route_table_association',
  sg: 'security_group default_security_group',
  sgr: 'vpc_security_group_ingress_rule vpc_security_group_egress_rule',
  snap: 'ebs_snapshot ebs_snapshot_copy',
  subnet: 'subnet default_subnet',
  tgw: 'ec2_transit_gateway',
  'tgw-attach': 'ec2_transit_gateway_vpc_attachment',
  'tgw-rtb': 'ec2_transit_gateway_route_table',
  vgw: 'vpn_gateway',
  vol: 'ebs_volume',
  vpc: 'vpc default_vpc',
  'vpc-cidr-assoc': 'vpc_ipv4_cidr_block_association vpc_ipv6_cidr_block_association ipv6_association',
  vpce: 'vpc_endpoint',
  vpn: 'vpn_connection',
});

/** The service in an ARN, by the first words of a type's name, where the two differ. */
export const SERVICES: ReadonlyMap<string, string> = byType('', {
  apigateway: 'api_gateway apigatewayv2',
  'cognito-identity': 'cognito_identity',
  'cognito-idp': 'cognito',
  ec2: 'vpc ebs',
  elasticfilesystem: 'efs',
  elasticloadbalancing: 'lb alb elb',
  elasticmapreduce: 'emr',
  es: 'opensearch elasticsearch',
  events: 'cloudwatch_event',
  firehose: 'kinesis_firehose',
  glue: 'glue_catalog',
  kafka: 'msk',
  logs: 'cloudwatch_log',
  rds: 'db docdb neptune',
  servicediscovery: 'service_discovery',
  ses: 'sesv2',
  states: 'sfn',
});

export const ID_FORMS: ReadonlyMap<string, string> = byType('aws_', {
  '{arn}': `acm_certificate batch_job_queue ecs_cluster ecs_service iam_openid_connect_provider iam_policy kinesis_stream
    lambda_alias lambda_layer_version lb lb_listener lb_listener_rule lb_target_group alb alb_listener alb_target_group
    secretsmanager_secret sfn_state_machine sns_topic sns_topic_subscription`,
  '{family}': 'ecs_task_definition',
  '{name_in_function_name}': 'lambda_function_url',
  '{guid}': `kms_key wafv2_web_acl wafv2_ip_set lambda_event_source_mapping cloudfront_cache_policy
    cloudfront_origin_request_policy cloudfront_response_headers_policy`,
  '{short}':
    'api_gateway_rest_api api_gateway_resource apigatewayv2_api apigatewayv2_integration apigatewayv2_route cognito_user_pool_client',
  'E{upper}': 'cloudfront_distribution cloudfront_origin_access_control cloudfront_origin_access_identity',
  'Z{upper}': 'route53_zone',
  'db-{upper}': 'db_instance',
  'r-{route_table_id}{digits}': 'route',
  'sgrule-{digits}': 'security_group_rule',
  'terraform-{digits}': 'iam_user_group_membership',
  '{region}_{short}': 'cognito_user_pool',
  '{region}:{guid}': 'cognito_identity_pool',
  'https://sqs.{region}.sandbox.invalid/{account}/{name}': 'sqs_queue',
  // The id of a child starts with that of its parent.
  '{bucket}/{key}': 's3_object',
  '{catalog_id|account}:{name}': 'glue_catalog_database',
  '{catalog_id|account}:{database_name}:{name}': 'glue_catalog_table',
  '{cluster_name}:{name|addon_name}': 'eks_node_group eks_addon eks_fargate_profile',
  '{group_name|default}/{name}': 'scheduler_schedule',
  '{role|user|group}:{name}': 'iam_role_policy iam_user_policy iam_group_policy',
  '{role}/{policy_arn}': 'iam_role_policy_attachment',
  '{rule}-{name}': 'cloudwatch_event_target',
  '{secret_id}|terraform-{digits}': 'secretsmanager_secret_version',
  '{user_pool_id}/{name}': 'cognito_user_group',
  '{zone_id}_{name}_{type}': 'route53_record',
});

const HERE = '{region}:{account}';

/** What follows `arn:PARTITION:`. */
export const ARN_FORMS: ReadonlyMap<string, string> = byType('aws_', {
  [`acm:${HERE}:certificate/{guid}`]: 'acm_certificate certificate',
  'apigateway:{region}::/apis/{id}': 'apigatewayv2_api',
  'apigateway:{region}::/apis/{api_id}/stages/{name}': 'apigatewayv2_stage',
  'apigateway:{region}::/restapis/{id}': 'api_gateway_rest_api',
  'apigateway:{region}::/restapis/{rest_api_id}/stages/{name}': 'api_gateway_stage',
  [`autoscaling:${HERE}:autoScalingGroup:{guid}:autoScalingGroupName/{name}`]: 'autoscaling_group',
  [`cloudwatch:${HERE}:alarm:{alarm_name}`]: 'cloudwatch_metric_alarm',
  [`cognito-idp:${HERE}:userpool/{id}`]: 'cognito_user_pool',
  [`ec2:${HERE}:elastic-ip/{id}`]: 'eip',
  [`ec2:${HERE}:security-group-rule/{id}`]: 'vpc_security_group_ingress_rule vpc_security_group_egress_rule',
  'ec2:{region}::image/{id}': 'ami ami_copy ami_from_instance',
  [`ecs:${HERE}:service/{name_in_cluster|default}/{name}`]: 'ecs_service',
  [`ecs:${HERE}:task-definition/{family}:1`]: 'ecs_task_definition',
  [`eks:${HERE}:addon/{cluster_name}/{addon_name}/{guid}`]: 'eks_addon',
  [`eks:${HERE}:fargateprofile/{cluster_name}/{name}/{guid}`]: 'eks_fargate_profile',
  [`eks:${HERE}:nodegroup/{cluster_name}/{name}/{guid}`]: 'eks_node_group',
  [`elasticache:${HERE}:replicationgroup:{name}`]: 'elasticache_replication_group',
  [`elasticloadbalancing:${HERE}:listener/{path_in_load_balancer_arn}/{hex}`]: 'lb_listener alb_listener',
  [`elasticloadbalancing:${HERE}:listener-rule/{path_in_listener_arn}/{hex}`]: 'lb_listener_rule',
  [`elasticloadbalancing:${HERE}:loadbalancer/{balancer}/{name}/{hex}`]: 'lb alb load_balancer',
  [`elasticloadbalancing:${HERE}:targetgroup/{name}/{hex}`]: 'lb_target_group alb_target_group',
  [`events:${HERE}:event-bus/{name}`]: 'cloudwatch_event_bus',
  [`firehose:${HERE}:deliverystream/{name}`]: 'kinesis_firehose_delivery_stream',
  [`glue:${HERE}:database/{name}`]: 'glue_catalog_database',
  [`glue:${HERE}:table/{database_name}/{name}`]: 'glue_catalog_table',
  'iam::{account}:group{path}{name}': 'iam_group',
  'iam::{account}:instance-profile{path}{name}': 'iam_instance_profile',
  'iam::{account}:oidc-provider/{path_in_url}': 'iam_openid_connect_provider',
  'iam::{account}:policy{path}{name}': 'iam_policy',
  'iam::{account}:role{path}{name}': 'iam_role iam_service_linked_role',
  'iam::{account}:user{path}{name}': 'iam_user',
  [`kms:${HERE}:key/{id}`]: 'kms_key',
  [`kms:${HERE}:{name}`]: 'kms_alias',
  [`lambda:${HERE}:function:{name_in_function_name}:{name}`]: 'lambda_alias',
  [`lambda:${HERE}:layer:{layer_name}:1`]: 'lambda_layer_version',
  [`logs:${HERE}:log-group:{name}`]: 'cloudwatch_log_group log_group',
  [`logs:${HERE}:log-group:{log_group_name}:log-stream:{name}`]: 'cloudwatch_log_stream',
  [`rds:${HERE}:cluster-pg:{name}`]: 'rds_cluster_parameter_group',
  [`rds:${HERE}:db:{name}`]: 'db_instance rds_cluster_instance',
  [`rds:${HERE}:pg:{name}`]: 'db_parameter_group',
  [`rds:${HERE}:subgrp:{name}`]: 'db_subnet_group',
  'route53:::hostedzone/{id}': 'route53_zone',
  's3:::{bucket|name}': 's3_bucket',
  's3:::{bucket}/{key}': 's3_object',
  [`scheduler:${HERE}:schedule/{id}`]: 'scheduler_schedule',
  [`secretsmanager:${HERE}:secret:{name}-AbCdEf`]: 'secretsmanager_secret secret',
  [`sns:${HERE}:{name}`]: 'sns_topic',
  [`sns:${HERE}:{name_in_topic_arn}:{guid}`]: 'sns_topic_subscription',
  [`sqs:${HERE}:{name}`]: 'sqs_queue',
  [`states:${HERE}:stateMachine:{name}`]: 'sfn_state_machine',
});

const INVOKED = 'arn:{partition}:apigateway:{region}:lambda:path/2015-03-31/functions';
const EXECUTED = `arn:{partition}:execute-api:${HERE}`;
const API_URL = 'https://{api_id|rest_api_id|id}.execute-api.{region}.sandbox.invalid';
const API = { api_endpoint: API_URL, execution_arn: `${EXECUTED}:{id}`, root_resource_id: '{upper}' };
const STAGE = { invoke_url: `${API_URL}/{name}`, execution_arn: `${EXECUTED}:{api_id|rest_api_id}/{name}` };
const RULE = { security_group_rule_id: '{id}' };

/** Other outputs that programs pass on, by type. */
export const OUTPUT_FORMS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  aws_ami: { image_id: '{id}', architecture: 'x86_64', root_device_name: '/dev/xvda', virtualization_type: 'hvm' },
  aws_api_gateway_rest_api: API,
  aws_api_gateway_stage: STAGE,
  aws_apigatewayv2_api: API,
  aws_apigatewayv2_stage: STAGE,
  aws_cloudfront_distribution: { hosted_zone_id: 'Z2FDTNDATAQYW2' },
  aws_db_instance: { resource_id: '{id}' },
  aws_dynamodb_table: { stream_arn: '{arn}/stream/2020-01-01T00:00:00.000', stream_label: '2020-01-01T00:00:00.000' },
  aws_ecr_repository: { repository_url: '{account}.dkr.ecr.{region}.sandbox.invalid/{name}' },
  aws_ecs_task_definition: { arn_without_revision: `arn:{partition}:ecs:${HERE}:task-definition/{family}` },
  aws_eip: { allocation_id: '{id}' },
  aws_eks_cluster: { version: '1.33', platform_version: 'eks.1' },
  aws_iam_group: { unique_id: 'AGPA{upper}' },
  aws_iam_instance_profile: { unique_id: 'AIPA{upper}' },
  aws_iam_policy: { policy_id: 'ANPA{upper}' },
  aws_iam_role: { unique_id: 'AROA{upper}' },
  aws_iam_session_context: { issuer_arn: '{arn}' },
  aws_iam_user: { unique_id: 'AIDA{upper}' },
  aws_kms_alias: { target_key_arn: `arn:{partition}:kms:${HERE}:key/{name_in_target_key_id|guid}` },
  aws_lambda_alias: { invoke_arn: `${INVOKED}/{arn}/invocations` },
  aws_lambda_event_source_mapping: { uuid: '{id}' },
  aws_lambda_function: {
    invoke_arn: `${INVOKED}/{arn}/invocations`,
    qualified_arn: '{arn}:{published}',
    qualified_invoke_arn: `${INVOKED}/{arn}:{published}/invocations`,
    response_streaming_invoke_arn: `${INVOKED.replace('2015-03-31', '2021-11-15')}/{arn}/response-streaming-invocations`,
    version: '{published}',
  },
  aws_lambda_function_url: { function_url: 'https://{hex}.lambda-url.{region}.sandbox.invalid/' },
  aws_lb: { arn_suffix: '{balancer}/{name}/{hex}' },
  aws_lb_target_group: { arn_suffix: 'targetgroup/{name}/{hex}' },
  aws_s3_bucket: {
    bucket_domain_name: '{id}.s3.sandbox.invalid',
    bucket_regional_domain_name: '{id}.s3.{region}.sandbox.invalid',
  },
  aws_secretsmanager_secret_version: {
    arn: '{secret_id}',
    secret_arn: '{secret_id}',
    version_id: 'terraform-{digits}',
  },
  aws_sqs_queue: { url: '{id}' },
  aws_vpc: { cidr_block: '172.31.0.0/16' },
  aws_vpc_security_group_egress_rule: RULE,
  aws_vpc_security_group_ingress_rule: RULE,
};
