import pulumi
import pulumi_aws as aws


class Dataset(pulumi.ComponentResource):
    """A private bucket, a role that may read it, and a parameter that says where it is."""

    def __init__(self, name, source, opts=None):
        super().__init__("storage:index:Dataset", name, None, opts)
        inside = pulumi.ResourceOptions(parent=self)

        bucket = aws.s3.Bucket(name, tags={"source": source}, opts=inside)
        aws.s3.BucketPublicAccessBlock(
            name, bucket=bucket.id, block_public_acls=True, block_public_policy=True, opts=inside
        )

        trust = aws.iam.get_policy_document(
            statements=[
                {
                    "actions": ["sts:AssumeRole"],
                    "principals": [{"type": "Service", "identifiers": ["glue.amazonaws.com"]}],
                }
            ]
        )
        reader = aws.iam.Role(name, assume_role_policy=trust.json, opts=inside)
        reading = aws.iam.get_policy_document_output(
            statements=[{"actions": ["s3:GetObject"], "resources": [bucket.arn.apply(lambda arn: f"{arn}/*")]}]
        )
        aws.iam.RolePolicy(name, role=reader.id, policy=reading.json, opts=inside)

        self.url = pulumi.Output.concat("s3://", bucket.bucket)
        aws.ssm.Parameter(
            name, name=f"/{pulumi.get_stack()}/datasets/{name}", type="String", value=self.url, opts=inside
        )
        self.register_outputs({"url": self.url})
