import type { Tag } from '@aws-sdk/client-s3';
import type { S3 } from '../connection/services.js';
import { fingerprint } from '../fingerprint.js';
import { isReserved, markOf, tagList, tagsOf, withMark, type TagList } from '../tags.js';
import { ENCRYPTIONS, type BucketInputs } from './bucket-inputs.js';
import type { OwnBucket } from './bucket-name.js';
import { fromAwsRule, toAwsRule } from './lifecycle-rules.js';

type Settings = Omit<BucketInputs, 'name' | 'forceDestroy'> & { readonly mark?: string | undefined };

/** A group of inputs that S3 reads and writes with calls of their own. */
interface Setting {
  /** Gives every input of the group, as undefined if it is not set. */
  read(s3: S3, bucket: OwnBucket): Promise<Partial<Settings>>;
  write(s3: S3, bucket: OwnBucket, wanted: BucketInputs): Promise<unknown>;
}

const tags: Setting = {
  async read(s3, bucket) {
    const real = await readBucketTags(s3, bucket);
    return { tags: tagsOf(real), mark: markOf(real) };
  },
  async write(s3, bucket, wanted) {
    // S3 replaces all tags at once, so the mark and the other reserved ones are written back.
    const reserved = (await readBucketTags(s3, bucket)).filter(({ Key }) => isReserved(Key));
    const TagSet = [...tagList(wanted.tags), ...reserved] as Tag[];
    if (TagSet.length === 0) return s3.send('DeleteBucketTagging', bucket);
    return s3.send('PutBucketTagging', { ...bucket, Tagging: { TagSet } });
  },
};

const publicAccess: Setting = {
  async read(s3, bucket) {
    const found = await s3.sendUnless(['NoSuchPublicAccessBlockConfiguration'], 'GetPublicAccessBlock', bucket);
    const real = found?.PublicAccessBlockConfiguration;
    const blocks = [
      real?.BlockPublicAcls,
      real?.IgnorePublicAcls,
      real?.BlockPublicPolicy,
      real?.RestrictPublicBuckets,
    ];
    return { blockPublicAccess: blocks.every(Boolean) };
  },
  write: (s3, bucket, { blockPublicAccess: block }) =>
    s3.send('PutPublicAccessBlock', {
      ...bucket,
      PublicAccessBlockConfiguration: {
        BlockPublicAcls: block,
        IgnorePublicAcls: block,
        BlockPublicPolicy: block,
        RestrictPublicBuckets: block,
      },
    }),
};

const encryption: Setting = {
  async read(s3, bucket) {
    const unset = ['ServerSideEncryptionConfigurationNotFoundError'];
    const rule = (await s3.sendUnless(unset, 'GetBucketEncryption', bucket))?.ServerSideEncryptionConfiguration
      ?.Rules?.[0];
    const kind = ENCRYPTIONS.fromAws(rule?.ApplyServerSideEncryptionByDefault?.SSEAlgorithm) ?? 's3';
    return {
      encryption: kind,
      kmsKey: rule?.ApplyServerSideEncryptionByDefault?.KMSMasterKeyID || undefined,
      // The console switches it on for every kind, but it only has an effect on this one.
      bucketKey: kind === 'kms' ? (rule?.BucketKeyEnabled ?? false) : undefined,
    };
  },
  write(s3, bucket, wanted) {
    const byDefault = { SSEAlgorithm: ENCRYPTIONS.toAws(wanted.encryption), KMSMasterKeyID: wanted.kmsKey };
    const Rules = [{ ApplyServerSideEncryptionByDefault: byDefault, BucketKeyEnabled: wanted.bucketKey ?? false }];
    return s3.send('PutBucketEncryption', { ...bucket, ServerSideEncryptionConfiguration: { Rules } });
  },
};

const versioning: Setting = {
  read: async (s3, bucket) => ({ versioning: (await s3.send('GetBucketVersioning', bucket)).Status === 'Enabled' }),
  write: (s3, bucket, wanted) =>
    s3.send('PutBucketVersioning', {
      ...bucket,
      VersioningConfiguration: { Status: wanted.versioning ? 'Enabled' : 'Suspended' },
    }),
};

const lifecycle: Setting = {
  async read(s3, bucket) {
    const found = await s3.sendUnless(['NoSuchLifecycleConfiguration'], 'GetBucketLifecycleConfiguration', bucket);
    return { lifecycleRules: (found?.Rules ?? []).map(fromAwsRule) };
  },
  write(s3, bucket, { lifecycleRules }) {
    if (lifecycleRules.length === 0) return s3.send('DeleteBucketLifecycle', bucket);
    const LifecycleConfiguration = { Rules: lifecycleRules.map(toAwsRule) };
    return s3.send('PutBucketLifecycleConfiguration', { ...bucket, LifecycleConfiguration });
  },
};

const cors: Setting = {
  async read(s3, bucket) {
    const found = await s3.sendUnless(['NoSuchCORSConfiguration'], 'GetBucketCors', bucket);
    const rules = (found?.CORSRules ?? []).map((rule) => ({
      allowedOrigins: rule.AllowedOrigins ?? [],
      allowedMethods: (rule.AllowedMethods ?? []) as BucketInputs['cors'][number]['allowedMethods'],
      allowedHeaders: rule.AllowedHeaders ?? [],
      exposeHeaders: rule.ExposeHeaders ?? [],
      maxAgeSeconds: rule.MaxAgeSeconds,
    }));
    return { cors: rules };
  },
  write(s3, bucket, wanted) {
    if (wanted.cors.length === 0) return s3.send('DeleteBucketCors', bucket);
    const CORSRules = wanted.cors.map((rule) => ({
      AllowedOrigins: [...rule.allowedOrigins],
      AllowedMethods: [...rule.allowedMethods],
      AllowedHeaders: [...rule.allowedHeaders],
      ExposeHeaders: [...rule.exposeHeaders],
      MaxAgeSeconds: rule.maxAgeSeconds,
    }));
    return s3.send('PutBucketCors', { ...bucket, CORSConfiguration: { CORSRules } });
  },
};

const website: Setting = {
  async read(s3, bucket) {
    const real = await s3.sendUnless(['NoSuchWebsiteConfiguration'], 'GetBucketWebsite', bucket);
    const { Protocol, HostName } = real?.RedirectAllRequestsTo ?? {};
    return {
      website: real && {
        indexDocument: real.IndexDocument?.Suffix ?? 'index.html',
        errorDocument: real.ErrorDocument?.Key,
        redirectTo: Protocol ? `${Protocol}://${HostName}` : HostName,
      },
    };
  },
  write(s3, bucket, wanted) {
    if (!wanted.website) return s3.send('DeleteBucketWebsite', bucket);
    const { indexDocument, errorDocument, redirectTo } = wanted.website;
    const [HostName, Protocol] = redirectTo?.split('://').reverse() ?? [];
    const WebsiteConfiguration = HostName
      ? { RedirectAllRequestsTo: { HostName, Protocol: Protocol as 'http' | 'https' | undefined } }
      : { IndexDocument: { Suffix: indexDocument }, ErrorDocument: errorDocument ? { Key: errorDocument } : undefined };
    return s3.send('PutBucketWebsite', { ...bucket, WebsiteConfiguration });
  },
};

/** What guards the bucket comes first. */
const SETTINGS = [publicAccess, encryption, tags, versioning, lifecycle, cors, website];

export async function readSettings(s3: S3, bucket: OwnBucket): Promise<Settings> {
  const parts = await Promise.all(SETTINGS.map((setting) => setting.read(s3, bucket)));
  return Object.assign({}, ...parts) as BucketInputs;
}

/** Writes each setting that differs from `wanted`, and waits until S3 shows it. */
export async function writeSettings(s3: S3, bucket: OwnBucket, wanted: BucketInputs): Promise<void> {
  const isAsWanted = ({ mark: _mark, ...real }: Partial<Settings>): boolean =>
    Object.entries(real).every(([input, value]) => meaning(input, value) === meaning(input, wanted[input as 'tags']));
  for (const setting of SETTINGS) {
    const read = (): Promise<Partial<Settings>> => setting.read(s3, bucket);
    if (isAsWanted(await read())) continue;
    await setting.write(s3, bucket, wanted);
    await s3.catchUp(read, isAsWanted);
  }
}

/** Of all the lists in a bucket's inputs, only that of the CORS rules has an order. */
function meaning(input: string, value: unknown): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => meaning('', item));
    return `[${(input === 'cors' ? items : items.sort()).join()}]`;
  }
  if (typeof value !== 'object' || value === null) return fingerprint(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields
    .map(([name, field]) => `${fingerprint(name)}:${meaning(name, field)}`)
    .sort()
    .join()}}`;
}

export async function readBucketTags(s3: S3, bucket: OwnBucket): Promise<TagList> {
  return (await s3.sendUnless(['NoSuchTagSet'], 'GetBucketTagging', bucket))?.TagSet ?? [];
}

/** Leaves the other tags as they are. It waits until S3 shows the mark, or the next change of tags could drop it. */
export async function markBucket(s3: S3, bucket: OwnBucket, mark: string): Promise<void> {
  const read = (): Promise<TagList> => readBucketTags(s3, bucket);
  const real = await read();
  if (markOf(real) === mark) return;
  await s3.send('PutBucketTagging', { ...bucket, Tagging: { TagSet: withMark(real, mark) } });
  await s3.catchUp(read, (found) => markOf(found) === mark);
}
