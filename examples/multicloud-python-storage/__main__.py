import pulumi
import pulumi_aws as aws
import pulumi_azure_native as azure_native
import pulumi_gcp as gcp

from dataset import Dataset

config = pulumi.Config()

bucket = aws.s3.Bucket("landing")
pulumi.export("bucket", bucket.id)

if config.require_bool("otherClouds"):
    mirror = gcp.storage.Bucket("mirror", location="EU", labels={"source": bucket.id})
    group = azure_native.resources.ResourceGroup("analytics", tags={"mirror": mirror.url})
    pulumi.export("mirrorLabels", mirror.labels)
    pulumi.export("resourceGroup", group.name)

datasets = {name: Dataset(name, source=bucket.id) for name in config.require_object("datasets")}
pulumi.export("datasets", {name: dataset.url for name, dataset in datasets.items()})
