import * as aws from '@pulumi/aws';
import * as pulumi from '@pulumi/pulumi';

/** A bucket that serves a page and its style sheet. */
export class Site extends pulumi.ComponentResource {
  readonly bucket: pulumi.Output<string>;

  constructor(name: string, { title }: { title: string }, opts?: pulumi.ComponentResourceOptions) {
    super('website:index:Site', name, {}, opts);
    const inside = { parent: this };

    const bucket = new aws.s3.Bucket(`site-${name}`, {}, inside);
    const website = new aws.s3.BucketWebsiteConfiguration(
      name,
      { bucket: bucket.id, indexDocument: { suffix: 'index.html' } },
      inside,
    );
    const files = {
      'index.html': { source: new pulumi.asset.StringAsset(`<h1>${title}</h1>`), contentType: 'text/html' },
      'style.css': { source: new pulumi.asset.FileAsset('www/style.css'), contentType: 'text/css' },
    };
    for (const [key, file] of Object.entries(files))
      new aws.s3.BucketObjectv2(`${name}/${key}`, { bucket: bucket.id, key, ...file }, inside);
    new aws.ssm.Parameter(
      `site-${name}`,
      { type: 'String', value: pulumi.interpolate`http://${website.websiteEndpoint}` },
      inside,
    );

    this.bucket = bucket.bucket;
    this.registerOutputs({ bucket: this.bucket });
  }
}
