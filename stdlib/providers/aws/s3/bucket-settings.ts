import type {
  CORSRule,
  GetBucketLifecycleConfigurationOutput,
  GetBucketWebsiteOutput,
  ServerSideEncryptionRule,
} from '@aws-sdk/client-s3';
import type { S3 } from '../connection/services.js';
import { fingerprint } from '../fingerprint.js';
import { isReserved, markOf, tagList, tagsOf, withMark } from '../tags.js';
import { ENCRYPTIONS, type BucketInputs } from './bucket-inputs.js';
import type { OwnBucket } from './bucket-name.js';
import { readBucketTags, writeBucketTags } from './bucket-tags.js';
import { fromAwsRules, toAwsRules } from './lifecycle-rules.js';

type Settings = Omit<BucketInputs, 'name' | 'forceDestroy'> & { readonly mark?: string | undefined };

/** A group of inputs that S3 reads and writes with calls of their own. */
interface Setting {
  /** Gives every input of the group, as undefined if it is not set. */
  read(s3: S3, bucket: OwnBucket): Promise<Partial<Settings>>;
  /** S3 replaces a whole document, so this carries over the parts of the real one that have no input. */
  write(s3: S3, bucket: OwnBucket, wanted: BucketInputs, mark?: string): Promise<unknown>;
  /** After a write, reads go back and forth between the old and the new value for half a minute or more. */
  readonly flaps?: boolean;
}

const tags: Setting = {
  async read(s3, bucket) {
    const real = await readBucketTags(s3, bucket);
    return { tags: tagsOf(real), mark: markOf(real) };
  },
  async write(s3, bucket, wanted, mark) {
    // S3 replaces all tags at once, so the mark and the other reserved ones are written back.
    const real = await readBucketTags(s3, bucket);
    const all = [...tagList(wanted.tags), ...real.filter(({ Key }) => isReserved(Key))];
    return writeBucketTags(s3, bucket, real, mark === undefined ? all : withMark(all, mark));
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
  flaps: true,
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
  const criteria: ((rule: CORSRule, index: number) => unknown)[] = [
    (rule) => [{ origins: rule.AllowedOrigins }, { methods: rule.AllowedMethods }],
    (rule) => rule.AllowedOrigins,
    (_rule, index) => index,
  ];
  const partners: number[] = [];
  for (const criterion of criteria) {
    const known = real.map((rule, index) => canonical('', criterion(rule, index)));
    wanted.forEach((rule, index) => {
      const own = canonical('', criterion(rule, index));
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

/** In the order of writing: the settings that protect the bucket come first. */
const SETTINGS = [publicAccess, encryption, tags, versioning, lifecycle, cors, website];

export async function readSettings(s3: S3, bucket: OwnBucket): Promise<Settings> {
  const parts = await Promise.all(SETTINGS.map((setting) => setting.read(s3, bucket)));
  return Object.assign({}, ...parts) as BucketInputs;
}

/**
 * Writes each setting that differs from `wanted`, and waits until S3 shows it. A create passes the bucket's `mark`,
 * because a read of a new bucket's tags can be stale and lack it.
 */
export async function writeSettings(s3: S3, bucket: OwnBucket, wanted: BucketInputs, mark?: string): Promise<void> {
  const isAsWanted = ({ mark: _mark, ...real }: Partial<Settings>): boolean =>
    Object.entries(real).every(
      ([input, value]) => canonical(input, value) === canonical(input, wanted[input as 'tags']),
    );
  for (const setting of SETTINGS) {
    const read = (): Promise<Partial<Settings>> => setting.read(s3, bucket);
    if (isAsWanted(await read())) continue;
    await setting.write(s3, bucket, wanted, mark);
    if (setting.flaps) await s3.waitUntilStable(read, isAsWanted);
    else await s3.catchUp(read, isAsWanted);
  }
}

/** Text that is equal for equivalent values. The order of a list matters only for the CORS rules. */
function canonical(input: string, value: unknown): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => canonical('', item));
    return `[${(input === 'cors' ? items : items.sort()).join()}]`;
  }
  if (typeof value !== 'object' || value === null) return fingerprint(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields
    .map(([name, field]) => `${fingerprint(name)}:${canonical(name, field)}`)
    .sort()
    .join()}}`;
}
