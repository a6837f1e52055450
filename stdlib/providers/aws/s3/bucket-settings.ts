import type {
  CORSRule,
  GetBucketLifecycleConfigurationOutput,
  GetBucketWebsiteOutput,
  ServerSideEncryptionRule,
  Tag,
} from '@aws-sdk/client-s3';
import type { S3 } from '../connection/services.js';
import { fingerprint } from '../fingerprint.js';
import { isReserved, markOf, tagList, tagsOf, withMark, type TagList } from '../tags.js';
import { ENCRYPTIONS, type BucketInputs } from './bucket-inputs.js';
import type { OwnBucket } from './bucket-name.js';
import { fromAwsRules, toAwsRules } from './lifecycle-rules.js';

type Settings = Omit<BucketInputs, 'name' | 'forceDestroy'> & { readonly mark?: string | undefined };

/** A group of inputs that S3 reads and writes with calls of their own. */
interface Setting {
  /** Gives every input of the group, as undefined if it is not set. */
  read(s3: S3, bucket: OwnBucket): Promise<Partial<Settings>>;
  /** S3 replaces a whole document, so this carries over the parts of the real one that have no input. */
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

async function readEncryption(s3: S3, bucket: OwnBucket): Promise<ServerSideEncryptionRule | undefined> {
  const found = await s3.sendUnless(['ServerSideEncryptionConfigurationNotFoundError'], 'GetBucketEncryption', bucket);
  return found?.ServerSideEncryptionConfiguration?.Rules?.[0];
}

const encryption: Setting = {
  async read(s3, bucket) {
    const rule = await readEncryption(s3, bucket);
    const kind = ENCRYPTIONS.fromAws(rule?.ApplyServerSideEncryptionByDefault?.SSEAlgorithm) ?? 's3';
    return {
      encryption: kind,
      kmsKey: rule?.ApplyServerSideEncryptionByDefault?.KMSMasterKeyID || undefined,
      // The console switches it on for every kind, but it only has an effect on this one.
      bucketKey: kind === 'kms' ? (rule?.BucketKeyEnabled ?? false) : undefined,
    };
  },
  async write(s3, bucket, wanted) {
    const real = await readEncryption(s3, bucket);
    const byDefault = { SSEAlgorithm: ENCRYPTIONS.toAws(wanted.encryption), KMSMasterKeyID: wanted.kmsKey };
    const Rules = [
      { ...real, ApplyServerSideEncryptionByDefault: byDefault, BucketKeyEnabled: wanted.bucketKey ?? false },
    ];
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

function readLifecycle(s3: S3, bucket: OwnBucket): Promise<GetBucketLifecycleConfigurationOutput | undefined> {
  return s3.sendUnless(['NoSuchLifecycleConfiguration'], 'GetBucketLifecycleConfiguration', bucket);
}

const lifecycle: Setting = {
  read: async (s3, bucket) => ({ lifecycleRules: fromAwsRules((await readLifecycle(s3, bucket))?.Rules) }),
  async write(s3, bucket, { lifecycleRules }) {
    const real = await readLifecycle(s3, bucket);
    const Rules = toAwsRules(lifecycleRules, real?.Rules);
    if (Rules.length === 0) return s3.send('DeleteBucketLifecycle', bucket);
    return s3.send('PutBucketLifecycleConfiguration', {
      ...bucket,
      LifecycleConfiguration: { Rules },
      TransitionDefaultMinimumObjectSize: real?.TransitionDefaultMinimumObjectSize,
    });
  },
};

async function readCors(s3: S3, bucket: OwnBucket): Promise<CORSRule[]> {
  return (await s3.sendUnless(['NoSuchCORSConfiguration'], 'GetBucketCors', bucket))?.CORSRules ?? [];
}

/** Gives each rule the id of the real rule that is most like it: in origins and methods, in origins, or in position. */
function withCorsIds(wanted: readonly CORSRule[], real: readonly CORSRule[]): CORSRule[] {
  const likenesses: ((rule: CORSRule, index: number) => unknown)[] = [
    (rule) => [{ origins: rule.AllowedOrigins }, { methods: rule.AllowedMethods }],
    (rule) => rule.AllowedOrigins,
    (_rule, index) => index,
  ];
  const partners: number[] = [];
  for (const likeness of likenesses) {
    const known = real.map((rule, index) => meaning('', likeness(rule, index)));
    wanted.forEach((rule, index) => {
      const own = meaning('', likeness(rule, index));
      const partner = known.findIndex((other, at) => other === own && !partners.includes(at));
      if (partner >= 0) partners[index] ??= partner;
    });
  }
  return wanted.map((rule, index) => ({ ...rule, ID: real[partners[index] ?? -1]?.ID }));
}

const cors: Setting = {
  async read(s3, bucket) {
    const rules = (await readCors(s3, bucket)).map((rule) => ({
      allowedOrigins: rule.AllowedOrigins ?? [],
      allowedMethods: (rule.AllowedMethods ?? []) as BucketInputs['cors'][number]['allowedMethods'],
      allowedHeaders: rule.AllowedHeaders ?? [],
      exposeHeaders: rule.ExposeHeaders ?? [],
      maxAgeSeconds: rule.MaxAgeSeconds,
    }));
    return { cors: rules };
  },
  async write(s3, bucket, wanted) {
    if (wanted.cors.length === 0) return s3.send('DeleteBucketCors', bucket);
    const rules = wanted.cors.map((rule) => ({
      AllowedOrigins: [...rule.allowedOrigins],
      AllowedMethods: [...rule.allowedMethods],
      AllowedHeaders: [...rule.allowedHeaders],
      ExposeHeaders: [...rule.exposeHeaders],
      MaxAgeSeconds: rule.maxAgeSeconds,
    }));
    const CORSRules = withCorsIds(rules, await readCors(s3, bucket));
    return s3.send('PutBucketCors', { ...bucket, CORSConfiguration: { CORSRules } });
  },
};

function readWebsite(s3: S3, bucket: OwnBucket): Promise<GetBucketWebsiteOutput | undefined> {
  return s3.sendUnless(['NoSuchWebsiteConfiguration'], 'GetBucketWebsite', bucket);
}

const website: Setting = {
  async read(s3, bucket) {
    const real = await readWebsite(s3, bucket);
    const { Protocol, HostName } = real?.RedirectAllRequestsTo ?? {};
    return {
      website: real && {
        indexDocument: real.IndexDocument?.Suffix ?? 'index.html',
        errorDocument: real.ErrorDocument?.Key,
        redirectTo: Protocol ? `${Protocol}://${HostName}` : HostName,
      },
    };
  },
  async write(s3, bucket, wanted) {
    if (!wanted.website) return s3.send('DeleteBucketWebsite', bucket);
    const { indexDocument, errorDocument, redirectTo } = wanted.website;
    const [HostName, Protocol] = redirectTo?.split('://').reverse() ?? [];
    const site = HostName
      ? { RedirectAllRequestsTo: { HostName, Protocol: Protocol as 'http' | 'https' | undefined } }
      : { IndexDocument: { Suffix: indexDocument }, ErrorDocument: errorDocument ? { Key: errorDocument } : undefined };
    const RoutingRules = (await readWebsite(s3, bucket))?.RoutingRules;
    return s3.send('PutBucketWebsite', { ...bucket, WebsiteConfiguration: { ...site, RoutingRules } });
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
