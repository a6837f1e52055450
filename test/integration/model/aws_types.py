"""How each type of the catalogue is listed and changed through boto3, with no help from Drystone or the provider.

A parent type has `list`, and a child type has `list_in` or `list_within`. Every type has `delete`. Some also have `edit`,
which sets the edited value, `plant`, which creates a stranger's object, and `fill`, which puts data into an object.
"""

import functools
import json
import os
import time

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

ACCOUNT = "123456789012"
QUEUES = f"arn:aws:sqs:us-east-1:{ACCOUNT}:"
DATA = "planted-data"
TYPES = {}


@functools.cache
def aws(service):
    config = Config(retries={"total_max_attempts": 1}, s3={"addressing_style": "path"})
    return boto3.client(service, "us-east-1", endpoint_url=os.environ["MOTO_URL"], config=config)


def found(id, name=None, key=None, **rest):
    """`id` is what an import takes. `key` is what the API takes, and what a child gives as its `parent`."""
    return {"id": id, "name": name, "key": key or id, **rest}


def unless_absent(call, **arguments):
    """Gives None where the API reports an absent setting as an error."""
    try:
        return call(**arguments)
    except ClientError as error:
        code = error.response["Error"]["Code"]
        if "NoSuch" in code or "NotFound" in code:
            return None
        raise


def statement(document):
    return (json.loads(document) if isinstance(document, str) else document)["Statement"][0]


def policy(**parts):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **parts}]})


def permit(action):
    return policy(Action=action, Resource="*")


def grant(sid, action, **parts):
    return policy(Sid=sid, Action=action, Principal={"AWS": f"arn:aws:iam::{ACCOUNT}:root"}, **parts)


def not_support(items, name):
    return [item for item in items if not item[name].startswith("support-")]


TRUST = policy(Action="sts:AssumeRole", Principal={"Service": "lambda.amazonaws.com"})


def create_support(resources):
    for resource in resources:
        properties = resource["properties"]
        name = properties["name"]
        if resource["type"] == "aws_iam_role":
            aws("iam").create_role(RoleName=name, AssumeRolePolicyDocument=properties["assume_role_policy"])
        elif resource["type"] == "aws_iam_policy":
            aws("iam").create_policy(PolicyName=name, PolicyDocument=properties["policy"])
        else:
            aws("iam").create_group(GroupName=name)


def register(name, *arguments):
    def add(kind):
        TYPES[name] = kind(*arguments)
        return kind

    return add


class Child:
    def list_within(self, parents):
        return [{"parent": parent["key"], **item} for parent in parents for item in self.list_in(parent["key"])]


@register("aws_iam_role")
class Role:
    def list(self):
        roles = not_support(aws("iam").list_roles()["Roles"], "RoleName")
        return [found(r["RoleName"], r["RoleName"], edit=r.get("Description"), replace=r["Path"]) for r in roles]

    def delete(self, it):
        aws("iam").delete_role(RoleName=it["key"])

    def edit(self, it, value):
        aws("iam").update_role_description(RoleName=it["key"], Description=value)

    def plant(self, name, value, _parent):
        aws("iam").create_role(RoleName=name, AssumeRolePolicyDocument=TRUST, Description=value)


@register("aws_iam_user")
class User:
    def list(self):
        return [found(u["UserName"], u["UserName"], edit=u["Path"]) for u in aws("iam").list_users()["Users"]]

    def delete(self, it):
        aws("iam").delete_user(UserName=it["key"])

    def edit(self, it, value):
        aws("iam").update_user(UserName=it["key"], NewPath=value)

    def plant(self, name, value, _parent):
        aws("iam").create_user(UserName=name, Path=value)


@register("aws_iam_group")
class Group:
    def list(self):
        groups = not_support(aws("iam").list_groups()["Groups"], "GroupName")
        return [found(g["GroupName"], g["GroupName"]) for g in groups]

    def delete(self, it):
        aws("iam").delete_group(GroupName=it["key"])

    def plant(self, name, _value, _parent):
        aws("iam").create_group(GroupName=name)


class OfPrincipal(Child):
    """Roles, users and groups have the same calls under different names."""

    def __init__(self, owner):
        self.owner = owner

    def call(self, method, parent, **arguments):
        return getattr(aws("iam"), method.format(self.owner))(**{f"{self.owner.title()}Name": parent}, **arguments)


@register("aws_iam_role_policy", "role")
@register("aws_iam_user_policy", "user")
@register("aws_iam_group_policy", "group")
class InlinePolicy(OfPrincipal):
    def list_in(self, parent):
        for name in self.call("list_{}_policies", parent)["PolicyNames"]:
            document = self.call("get_{}_policy", parent, PolicyName=name)["PolicyDocument"]
            yield found(f"{parent}:{name}", name, edit=statement(document)["Action"])

    def delete(self, it):
        self.call("delete_{}_policy", it["parent"], PolicyName=it["name"])

    def edit(self, it, value):
        self.plant(it["name"], value, it["parent"])

    def plant(self, name, value, parent):
        self.call("put_{}_policy", parent, PolicyName=name, PolicyDocument=permit(value))


@register("aws_iam_role_policy_attachment", "role")
@register("aws_iam_user_policy_attachment", "user")
@register("aws_iam_group_policy_attachment", "group")
class Attachment(OfPrincipal):
    def list_in(self, parent):
        for attached in self.call("list_attached_{}_policies", parent)["AttachedPolicies"]:
            yield found(f"{parent}/{attached['PolicyArn']}", replace=attached["PolicyArn"])

    def delete(self, it):
        self.call("detach_{}_policy", it["parent"], PolicyArn=it["replace"])


@register("aws_iam_user_group_membership")
class Membership(Child):
    def list_in(self, parent):
        for group in aws("iam").list_groups_for_user(UserName=parent)["Groups"]:
            yield found(f"{parent}/{group['GroupName']}", edit=group["GroupName"])

    def delete(self, it):
        aws("iam").remove_user_from_group(UserName=it["parent"], GroupName=it["edit"])


@register("aws_iam_access_key")
class AccessKey(Child):
    def list_in(self, parent):
        keys = aws("iam").list_access_keys(UserName=parent)["AccessKeyMetadata"]
        return [found(key["AccessKeyId"], edit=key["Status"]) for key in keys]

    def delete(self, it):
        aws("iam").delete_access_key(UserName=it["parent"], AccessKeyId=it["key"])

    def edit(self, it, value):
        aws("iam").update_access_key(UserName=it["parent"], AccessKeyId=it["key"], Status=value)


@register("aws_iam_policy")
class Policy:
    def list(self):
        return [self.read(p) for p in not_support(aws("iam").list_policies(Scope="Local")["Policies"], "PolicyName")]

    def read(self, listed):
        arn = listed["Arn"]
        whole = aws("iam").get_policy(PolicyArn=arn)["Policy"]
        version = aws("iam").get_policy_version(PolicyArn=arn, VersionId=whole["DefaultVersionId"])["PolicyVersion"]
        action = statement(version["Document"])["Action"]
        return found(arn, whole["PolicyName"], edit=action, replace=whole.get("Description"))

    def delete(self, it):
        aws("iam").delete_policy(PolicyArn=it["key"])


@register("aws_ssm_parameter")
class Parameter:
    def list_within(self, _parents):
        for page in aws("ssm").get_paginator("describe_parameters").paginate():
            for item in page["Parameters"]:
                path = item["Name"]
                value = aws("ssm").get_parameter(Name=path)["Parameter"]["Value"]
                yield found(path, path.split("/")[-1], parent=value, edit=item.get("Description"))

    def delete(self, it):
        aws("ssm").delete_parameter(Name=it["key"])

    def edit(self, it, value):
        aws("ssm").put_parameter(Name=it["key"], Type="String", Value=it["parent"], Description=value, Overwrite=True)


def keys_in(bucket):
    return [item["Key"] for item in aws("s3").list_objects_v2(Bucket=bucket).get("Contents", [])]


@register("aws_s3_bucket")
class Bucket:
    def list(self):
        names = [bucket["Name"] for bucket in aws("s3").list_buckets()["Buckets"]]
        return [found(name, name, data=DATA in keys_in(name)) for name in names]

    def delete(self, it):
        for key in keys_in(it["key"]):
            aws("s3").delete_object(Bucket=it["key"], Key=key)
        aws("s3").delete_bucket(Bucket=it["key"])

    def plant(self, name, _value, _parent):
        aws("s3").create_bucket(Bucket=name)

    def fill(self, it):
        aws("s3").put_object(Bucket=it["key"], Key=DATA, Body=b"precious")


@register("aws_s3_object")
class BucketObject(Child):
    def list_in(self, parent):
        for key in keys_in(parent):
            if key != DATA:
                content = aws("s3").get_object(Bucket=parent, Key=key)["Body"].read().decode()
                yield found(f"{parent}/{key}", key, edit=content)

    # There is no `edit`, because the provider does not read an object's content back.
    def delete(self, it):
        aws("s3").delete_object(Bucket=it["parent"], Key=it["name"])

    def plant(self, name, value, parent):
        aws("s3").put_object(Bucket=parent, Key=name, Body=value.encode())


@register("aws_s3_bucket_policy")
class BucketPolicy(Child):
    def list_in(self, parent):
        if reply := unless_absent(aws("s3").get_bucket_policy, Bucket=parent):
            yield found(parent, edit=statement(reply["Policy"])["Sid"])

    def delete(self, it):
        aws("s3").delete_bucket_policy(Bucket=it["key"])

    def edit(self, it, value):
        document = grant(value, "s3:GetBucketWebsite", Resource=f"arn:aws:s3:::{it['key']}")
        aws("s3").put_bucket_policy(Bucket=it["key"], Policy=document)


@register("aws_s3_bucket_cors_configuration")
class BucketCors(Child):
    def list_in(self, parent):
        if reply := unless_absent(aws("s3").get_bucket_cors, Bucket=parent):
            yield found(parent, edit=reply["CORSRules"][0]["AllowedMethods"][0])

    def delete(self, it):
        aws("s3").delete_bucket_cors(Bucket=it["key"])

    def edit(self, it, value):
        rules = [{"AllowedMethods": [value], "AllowedOrigins": ["*"]}]
        aws("s3").put_bucket_cors(Bucket=it["key"], CORSConfiguration={"CORSRules": rules})


@register("aws_s3_bucket_public_access_block")
class BucketAccessBlock(Child):
    def list_in(self, parent):
        if reply := unless_absent(aws("s3").get_public_access_block, Bucket=parent):
            yield found(parent, edit=reply["PublicAccessBlockConfiguration"]["BlockPublicAcls"])

    def delete(self, it):
        aws("s3").delete_public_access_block(Bucket=it["key"])


@register("aws_ecr_repository")
class Repository:
    def list(self):
        return [self.read(repository) for repository in aws("ecr").describe_repositories()["repositories"]]

    def read(self, listed):
        name = listed["repositoryName"]
        images = aws("ecr").list_images(repositoryName=name)["imageIds"]
        encryption = listed["encryptionConfiguration"]["encryptionType"]
        return found(name, name, edit=listed["imageTagMutability"], replace=encryption, data=bool(images))

    def delete(self, it):
        aws("ecr").delete_repository(repositoryName=it["key"], force=True)

    def edit(self, it, value):
        aws("ecr").put_image_tag_mutability(repositoryName=it["key"], imageTagMutability=value)

    def plant(self, name, value, _parent):
        aws("ecr").create_repository(repositoryName=name, imageTagMutability=value)

    def fill(self, it):
        manifest = {"mediaType": "application/vnd.docker.distribution.manifest.v2+json", "layers": []}
        aws("ecr").put_image(repositoryName=it["key"], imageManifest=json.dumps(manifest), imageTag=DATA)


@register("aws_ecr_repository_policy")
class RepositoryPolicy(Child):
    def list_in(self, parent):
        if reply := unless_absent(aws("ecr").get_repository_policy, repositoryName=parent):
            yield found(parent, edit=statement(reply["policyText"])["Sid"])

    def delete(self, it):
        aws("ecr").delete_repository_policy(repositoryName=it["key"])

    def edit(self, it, value):
        aws("ecr").set_repository_policy(repositoryName=it["key"], policyText=grant(value, "ecr:ListImages"))


@register("aws_ecr_lifecycle_policy")
class LifecyclePolicy(Child):
    def list_in(self, parent):
        if reply := unless_absent(aws("ecr").get_lifecycle_policy, repositoryName=parent):
            yield found(parent, replace=json.loads(reply["lifecyclePolicyText"])["rules"][0]["description"])

    def delete(self, it):
        aws("ecr").delete_lifecycle_policy(repositoryName=it["key"])


@register("aws_cloudwatch_log_group")
class LogGroup:
    def list(self):
        groups = aws("logs").describe_log_groups()["logGroups"]
        return [found(g["logGroupName"], g["logGroupName"], edit=g.get("retentionInDays")) for g in groups]

    def delete(self, it):
        aws("logs").delete_log_group(logGroupName=it["key"])

    def edit(self, it, value):
        aws("logs").put_retention_policy(logGroupName=it["key"], retentionInDays=value)

    def plant(self, name, value, _parent):
        aws("logs").create_log_group(logGroupName=name)
        self.edit({"key": name}, value)


@register("aws_cloudwatch_log_stream")
class LogStream(Child):
    def list_in(self, parent):
        for stream in aws("logs").describe_log_streams(logGroupName=parent)["logStreams"]:
            name = stream["logStreamName"]
            events = aws("logs").get_log_events(logGroupName=parent, logStreamName=name)["events"]
            yield found(f"{parent}:{name}", name, data=bool(events))

    def delete(self, it):
        aws("logs").delete_log_stream(logGroupName=it["parent"], logStreamName=it["name"])

    def plant(self, name, _value, parent):
        aws("logs").create_log_stream(logGroupName=parent, logStreamName=name)

    def fill(self, it):
        events = [{"timestamp": int(time.time() * 1000), "message": DATA}]
        aws("logs").put_log_events(logGroupName=it["parent"], logStreamName=it["name"], logEvents=events)


@register("aws_sns_topic")
class Topic:
    def list(self):
        arns = [topic["TopicArn"] for topic in aws("sns").list_topics()["Topics"]]
        return [found(arn, arn.split(":")[-1], edit=self.display_name(arn)) for arn in arns]

    def display_name(self, arn):
        return aws("sns").get_topic_attributes(TopicArn=arn)["Attributes"].get("DisplayName")

    def delete(self, it):
        aws("sns").delete_topic(TopicArn=it["key"])

    def edit(self, it, value):
        aws("sns").set_topic_attributes(TopicArn=it["key"], AttributeName="DisplayName", AttributeValue=value)

    def plant(self, name, value, _parent):
        self.edit({"key": aws("sns").create_topic(Name=name)["TopicArn"]}, value)


@register("aws_sns_topic_subscription")
class Subscription(Child):
    def list_in(self, parent):
        for item in aws("sns").list_subscriptions_by_topic(TopicArn=parent)["Subscriptions"]:
            arn = item["SubscriptionArn"]
            raw = aws("sns").get_subscription_attributes(SubscriptionArn=arn)["Attributes"].get("RawMessageDelivery")
            yield found(arn, item["Endpoint"].split(":")[-1], edit=raw == "true")

    def delete(self, it):
        aws("sns").unsubscribe(SubscriptionArn=it["key"])

    def edit(self, it, value):
        setting = {"AttributeName": "RawMessageDelivery", "AttributeValue": json.dumps(value)}
        aws("sns").set_subscription_attributes(SubscriptionArn=it["key"], **setting)


@register("aws_cloudwatch_event_rule")
class Rule:
    def list(self):
        return [found(r["Name"], r["Name"], edit=r.get("Description")) for r in aws("events").list_rules()["Rules"]]

    def delete(self, it):
        aws("events").delete_rule(Name=it["key"])

    def plant(self, name, value, _parent):
        aws("events").put_rule(Name=f"{name}-{'0' * 26}", ScheduleExpression="rate(5 minutes)", Description=value)


@register("aws_cloudwatch_event_target")
class Target(Child):
    def list_in(self, parent):
        for target in aws("events").list_targets_by_rule(Rule=parent)["Targets"]:
            yield found(f"{parent}/{target['Id']}", target["Id"], edit=target["Arn"].removeprefix(QUEUES))

    def delete(self, it):
        aws("events").remove_targets(Rule=it["parent"], Ids=[it["name"]])

    def edit(self, it, value):
        self.plant(it["name"], value, it["parent"])

    def plant(self, name, value, parent):
        aws("events").put_targets(Rule=parent, Targets=[{"Id": name, "Arn": QUEUES + value}])


class Tagged:
    """An object of EC2, whose label and edited value are tags."""

    def read(self, item, id_field, **rest):
        tags = {tag["Key"]: tag["Value"] for tag in item.get("Tags", [])}
        return found(item[id_field], **{"name": tags.get("Name"), "edit": tags.get("edit"), **rest})

    def edit(self, it, value):
        aws("ec2").create_tags(Resources=[it["key"]], Tags=[{"Key": "edit", "Value": value}])


@register("aws_vpc")
class Vpc(Tagged):
    def list(self):
        vpcs = aws("ec2").describe_vpcs()["Vpcs"]
        return [self.read(vpc, "VpcId", replace=vpc["CidrBlock"]) for vpc in vpcs if not vpc["IsDefault"]]

    def delete(self, it):
        aws("ec2").delete_vpc(VpcId=it["key"])

    def plant(self, name, value, _parent):
        tags = [{"Key": "Name", "Value": name}, {"Key": "edit", "Value": value}]
        aws("ec2").create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=[{"ResourceType": "vpc", "Tags": tags}])


@register("aws_subnet")
class Subnet(Tagged):
    def list_within(self, _parents):
        for item in aws("ec2").describe_subnets()["Subnets"]:
            if not item["DefaultForAz"]:
                yield self.read(item, "SubnetId", parent=item["VpcId"], replace=item["AvailabilityZone"])

    def delete(self, it):
        aws("ec2").delete_subnet(SubnetId=it["key"])


@register("aws_security_group")
class SecurityGroup(Tagged):
    def list_within(self, _parents):
        for item in aws("ec2").describe_security_groups()["SecurityGroups"]:
            name = item["GroupName"]
            if name != "default":
                yield self.read(item, "GroupId", name=name, parent=item["VpcId"], replace=item["Description"])

    def delete(self, it):
        aws("ec2").delete_security_group(GroupId=it["key"])


@register("aws_route_table")
class RouteTable(Tagged):
    def list_within(self, _parents):
        for item in aws("ec2").describe_route_tables()["RouteTables"]:
            if not any(association["Main"] for association in item["Associations"]):
                yield self.read(item, "RouteTableId", parent=item["VpcId"])

    def delete(self, it):
        aws("ec2").delete_route_table(RouteTableId=it["key"])


@register("aws_internet_gateway")
class Gateway(Tagged):
    def list_within(self, _parents):
        for item in aws("ec2").describe_internet_gateways()["InternetGateways"]:
            vpc = next((attachment["VpcId"] for attachment in item["Attachments"]), None)
            yield self.read(item, "InternetGatewayId", parent=vpc)

    def delete(self, it):
        aws("ec2").detach_internet_gateway(InternetGatewayId=it["key"], VpcId=it["parent"])
        aws("ec2").delete_internet_gateway(InternetGatewayId=it["key"])


@register("aws_secretsmanager_secret")
class Secret:
    def list(self):
        return [
            found(s["ARN"], s["Name"], edit=s.get("Description"), data=bool(s.get("SecretVersionsToStages")))
            for s in aws("secretsmanager").list_secrets()["SecretList"]
        ]

    def delete(self, it):
        aws("secretsmanager").delete_secret(SecretId=it["key"], ForceDeleteWithoutRecovery=True)

    def edit(self, it, value):
        aws("secretsmanager").update_secret(SecretId=it["key"], Description=value)

    def plant(self, name, value, _parent):
        aws("secretsmanager").create_secret(Name=name, Description=value)

    def fill(self, it):
        aws("secretsmanager").put_secret_value(SecretId=it["key"], SecretString=DATA)


@register("aws_secretsmanager_secret_policy")
class SecretPolicy(Child):
    def list_in(self, parent):
        if document := aws("secretsmanager").get_resource_policy(SecretId=parent).get("ResourcePolicy"):
            yield found(parent, edit=statement(document)["Sid"])

    def delete(self, it):
        aws("secretsmanager").delete_resource_policy(SecretId=it["key"])

    def edit(self, it, value):
        document = grant(value, "secretsmanager:GetSecretValue", Resource="*")
        aws("secretsmanager").put_resource_policy(SecretId=it["key"], ResourcePolicy=document)


@register("aws_api_gateway_rest_api")
class RestApi:
    def list(self):
        return [found(a["id"], a["name"], edit=a.get("description")) for a in aws("apigateway").get_rest_apis()["items"]]

    def delete(self, it):
        aws("apigateway").delete_rest_api(restApiId=it["key"])

    def edit(self, it, value):
        patch = [{"op": "replace", "path": "/description", "value": value}]
        aws("apigateway").update_rest_api(restApiId=it["key"], patchOperations=patch)

    def plant(self, name, value, _parent):
        aws("apigateway").create_rest_api(name=name, description=value)


@register("aws_api_gateway_gateway_response")
class GatewayResponse(Child):
    def list_in(self, parent):
        for item in aws("apigateway").get_gateway_responses(restApiId=parent)["items"]:
            yield found(f"{parent}/{item['responseType']}", key=item["responseType"], edit=item.get("statusCode"))

    def delete(self, it):
        aws("apigateway").delete_gateway_response(restApiId=it["parent"], responseType=it["key"])


@register("aws_apigatewayv2_api")
class HttpApi:
    def list(self):
        return [found(a["ApiId"], a["Name"], edit=a.get("Description")) for a in aws("apigatewayv2").get_apis()["Items"]]

    def delete(self, it):
        aws("apigatewayv2").delete_api(ApiId=it["key"])

    def edit(self, it, value):
        aws("apigatewayv2").update_api(ApiId=it["key"], Description=value)

    def plant(self, name, value, _parent):
        aws("apigatewayv2").create_api(Name=name, ProtocolType="HTTP", Description=value)


@register("aws_apigatewayv2_stage")
class Stage(Child):
    def list_in(self, parent):
        for stage in aws("apigatewayv2").get_stages(ApiId=parent)["Items"]:
            yield found(f"{parent}/{stage['StageName']}", stage["StageName"])

    def delete(self, it):
        aws("apigatewayv2").delete_stage(ApiId=it["parent"], StageName=it["name"])


@register("aws_apigatewayv2_route")
class Route(Child):
    def list_in(self, parent):
        for item in aws("apigatewayv2").get_routes(ApiId=parent)["Items"]:
            name = item["RouteKey"].removeprefix("GET /")
            yield found(f"{parent}/{item['RouteId']}", name, item["RouteId"], edit=item.get("OperationName"))

    def delete(self, it):
        aws("apigatewayv2").delete_route(ApiId=it["parent"], RouteId=it["key"])

    def edit(self, it, value):
        aws("apigatewayv2").update_route(ApiId=it["parent"], RouteId=it["key"], OperationName=value)


@register("aws_cognito_user_pool")
class UserPool:
    def list(self):
        pools = aws("cognito-idp").list_user_pools(MaxResults=60)["UserPools"]
        return [found(p["Id"], p["Name"], data=bool(self.users(p["Id"]))) for p in pools]

    def users(self, pool):
        return aws("cognito-idp").list_users(UserPoolId=pool)["Users"]

    def delete(self, it):
        aws("cognito-idp").delete_user_pool(UserPoolId=it["key"])

    def plant(self, name, _value, _parent):
        aws("cognito-idp").create_user_pool(PoolName=name)

    def fill(self, it):
        aws("cognito-idp").admin_create_user(UserPoolId=it["key"], Username=DATA)


@register("aws_cognito_user_group")
class PoolGroup(Child):
    def list_in(self, parent):
        for group in aws("cognito-idp").list_groups(UserPoolId=parent)["Groups"]:
            yield found(f"{parent}/{group['GroupName']}", group["GroupName"], edit=group.get("Description"))

    def delete(self, it):
        aws("cognito-idp").delete_group(UserPoolId=it["parent"], GroupName=it["name"])

    def edit(self, it, value):
        aws("cognito-idp").update_group(UserPoolId=it["parent"], GroupName=it["name"], Description=value)

    def plant(self, name, value, parent):
        aws("cognito-idp").create_group(UserPoolId=parent, GroupName=name, Description=value)


@register("aws_cognito_user_pool_client")
class PoolClient(Child):
    def list_in(self, parent):
        for listed in aws("cognito-idp").list_user_pool_clients(UserPoolId=parent, MaxResults=60)["UserPoolClients"]:
            key = listed["ClientId"]
            whole = aws("cognito-idp").describe_user_pool_client(UserPoolId=parent, ClientId=key)["UserPoolClient"]
            yield found(f"{parent}/{key}", whole["ClientName"], key, edit=whole.get("RefreshTokenValidity"))

    def delete(self, it):
        aws("cognito-idp").delete_user_pool_client(UserPoolId=it["parent"], ClientId=it["key"])


def tables_in(database):
    return aws("glue").get_tables(DatabaseName=database)["TableList"]


@register("aws_glue_catalog_database")
class Database:
    def list(self):
        return [self.read(database) for database in aws("glue").get_databases()["DatabaseList"]]

    def read(self, listed):
        name = listed["Name"]
        filled = any(table["Name"] == DATA for table in tables_in(name))
        return found(f"{ACCOUNT}:{name}", name, name, edit=listed.get("Description"), data=filled)

    def delete(self, it):
        aws("glue").delete_database(Name=it["key"])

    def edit(self, it, value):
        aws("glue").update_database(Name=it["key"], DatabaseInput={"Name": it["key"], "Description": value})

    def plant(self, name, value, _parent):
        aws("glue").create_database(DatabaseInput={"Name": name, "Description": value})

    def fill(self, it):
        aws("glue").create_table(DatabaseName=it["key"], TableInput={"Name": DATA})


@register("aws_glue_catalog_table")
class CatalogTable(Child):
    def list_in(self, parent):
        for table in tables_in(parent):
            if table["Name"] != DATA:
                yield found(f"{ACCOUNT}:{parent}:{table['Name']}", table["Name"], edit=table.get("Description"))

    def delete(self, it):
        aws("glue").delete_table(DatabaseName=it["parent"], Name=it["name"])

    def plant(self, name, value, parent):
        aws("glue").create_table(DatabaseName=parent, TableInput={"Name": name, "Description": value})


@register("aws_lambda_function")
class Function:
    def list(self):
        functions = aws("lambda").list_functions()["Functions"]
        return [found(f["FunctionName"], f["FunctionName"], edit=f.get("Description")) for f in functions]

    def delete(self, it):
        aws("lambda").delete_function(FunctionName=it["key"])

    def edit(self, it, value):
        aws("lambda").update_function_configuration(FunctionName=it["key"], Description=value)


@register("aws_lambda_permission")
class Permission(Child):
    def list_in(self, parent):
        reply = unless_absent(aws("lambda").get_policy, FunctionName=parent)
        for item in json.loads(reply["Policy"])["Statement"] if reply else []:
            yield found(f"{parent}/{item['Sid']}", item["Sid"], replace=item["Action"])

    def delete(self, it):
        aws("lambda").remove_permission(FunctionName=it["parent"], StatementId=it["name"])


@register("aws_lambda_alias")
class Alias(Child):
    def list_in(self, parent):
        for alias in aws("lambda").list_aliases(FunctionName=parent)["Aliases"]:
            yield found(f"{parent}/{alias['Name']}", alias["Name"], edit=alias.get("Description"))

    def delete(self, it):
        aws("lambda").delete_alias(FunctionName=it["parent"], Name=it["name"])

    def edit(self, it, value):
        aws("lambda").update_alias(FunctionName=it["parent"], Name=it["name"], Description=value)


def items_in(table):
    return {item["id"]["S"]: item for item in aws("dynamodb").scan(TableName=table)["Items"]}


@register("aws_dynamodb_table")
class Table:
    def list(self):
        return [self.read(name) for name in aws("dynamodb").list_tables()["TableNames"]]

    def read(self, name):
        arn = f"arn:aws:dynamodb:us-east-1:{ACCOUNT}:table/{name}"
        tags = {tag["Key"]: tag["Value"] for tag in aws("dynamodb").list_tags_of_resource(ResourceArn=arn)["Tags"]}
        return found(name, name, edit=tags.get("edit"), data=DATA in items_in(name))

    def delete(self, it):
        aws("dynamodb").delete_table(TableName=it["key"])

    def fill(self, it):
        aws("dynamodb").put_item(TableName=it["key"], Item={"id": {"S": DATA}})


@register("aws_dynamodb_table_item")
class Item(Child):
    def list_in(self, parent):
        for name, item in items_in(parent).items():
            if name != DATA:
                yield found(f"{parent},{name}", name, edit=item["edit"]["S"])

    def delete(self, it):
        aws("dynamodb").delete_item(TableName=it["parent"], Key={"id": {"S": it["name"]}})

    def edit(self, it, value):
        self.plant(it["name"], value, it["parent"])

    def plant(self, name, value, parent):
        aws("dynamodb").put_item(TableName=parent, Item={"id": {"S": name}, "edit": {"S": value}})
