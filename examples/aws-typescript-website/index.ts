import * as aws from '@pulumi/aws';
import * as pulumi from '@pulumi/pulumi';
import * as random from '@pulumi/random';
import { Site } from './site';

const languages = new pulumi.Config().requireObject<string[]>('languages');

// Every bucket and parameter says which stack it belongs to.
pulumi.runtime.registerResourceTransform(({ type, props, opts }) => {
  if (!/:(?:Bucket|Parameter)$/.test(type)) return undefined;
  return { props: { ...props, tags: { ...props.tags, stack: pulumi.getStack() } }, opts };
});

const sites = languages.map((language) => new Site(language, { title: `Welcome (${language})` }));

const downloads = new aws.s3.Bucket('downloads');
const theme = new aws.s3.BucketObjectv2('theme.zip', {
  bucket: downloads.id,
  source: new pulumi.asset.AssetArchive({
    theme: new pulumi.asset.FileArchive('www'),
    'languages.txt': new pulumi.asset.StringAsset(languages.join('\n')),
  }),
});

const key = new random.RandomPassword('preview-key', { length: 24, special: false });
new aws.ssm.Parameter('preview-key', { type: 'SecureString', value: key.result });

export const region = aws.config.region;
export const buckets = sites.map((site) => site.bucket);
export const download = theme.key;
export const previewKey = key.result;
