/** Buckets, tables and secrets are the same objects whether Cloud Control or their own service is asked about them. */
import { randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../../../../../src/plugin/index.js';
import { arnIn, load, Refusal, type Call } from '../call.js';
import { itemsPrefix, saveTable, tableArn, tablesPrefix, type StoredTable } from '../dynamodb/stored-table.js';
import { newBucket } from '../s3/buckets.js';
import { BUCKETS, objectsPrefix, saveBucket, type StoredBucket } from '../s3/stored-bucket.js';
import { secretKey, secretOperations, type StoredSecret } from '../secrets-manager.js';
import type { Tag } from '../tag-rules.js';

export interface Twin {
  /** The properties that the service keeps, or undefined if it has no such object. */
  get(call: Call, id: string): JsonObject | undefined;
  /** Creates or updates the object, and gives the properties that the service has chosen. */
  put(call: Call, model: JsonObject, isNew: boolean): JsonObject;
  remove(call: Call, id: string): void;
}

const asJson = (value: object): JsonObject => JSON.parse(JSON.stringify(value)) as JsonObject;
const tagsOf = ({ Tags = [] }: JsonObject): Tag[] => Tags as unknown as Tag[];

const bucket: Twin = {
  get(call, id) {
    const stored = load<StoredBucket>(call, BUCKETS + id);
    return stored && asJson({ BucketName: id, Arn: arnIn(call, 's3', id), Tags: stored.tags });
  },
  put(call, model) {
    const name = model.BucketName as string;
    saveBucket(call, {
      ...(load<StoredBucket>(call, BUCKETS + name) ?? newBucket(name, call.region)),
      tags: tagsOf(model),
    });
    return {};
  },
  remove(call, id) {
    if (call.storage.keys(objectsPrefix(id)).length > 0) {
      throw new Refusal('GeneralServiceException', 'The bucket you tried to delete is not empty');
    }
    call.storage.delete(BUCKETS + id);
  },
};

const table: Twin = {
  get(call, id) {
    const stored = load<StoredTable>(call, tablesPrefix(call) + id);
    if (!stored) return undefined;
    const { keys: KeySchema, attributes: AttributeDefinitions, billingMode: BillingMode, tags: Tags } = stored;
    return asJson({ TableName: id, Arn: tableArn(call, id), KeySchema, AttributeDefinitions, BillingMode, Tags });
  },
  put(call, model) {
    const {
      TableName: name,
      KeySchema: keys,
      AttributeDefinitions: attributes = [],
      BillingMode = 'PROVISIONED',
    } = model;
    const blank = {
      name,
      id: randomUUID(),
      created: Date.now() / 1000,
      status: 'ACTIVE',
      pollsLeft: 0,
      recovery: false,
      globalIndexes: [],
      localIndexes: [],
      timeToLive: { enabled: false, changing: false },
    };
    const stored = {
      ...(load<StoredTable>(call, tablesPrefix(call) + (name as string)) ?? blank),
      keys,
      attributes,
      billingMode: BillingMode,
      everOnDemand: BillingMode === 'PAY_PER_REQUEST',
      throughput: model.ProvisionedThroughput,
      deletionProtection: model.DeletionProtectionEnabled ?? false,
      tags: tagsOf(model),
    };
    saveTable(call, stored as unknown as StoredTable);
    return {};
  },
  remove(call, id) {
    if (load<StoredTable>(call, tablesPrefix(call) + id)?.deletionProtection) {
      throw new Refusal('InvalidRequest', 'Resource cannot be deleted as it is currently protected against deletion');
    }
    for (const key of [...call.storage.keys(itemsPrefix(call, id)), tablesPrefix(call) + id]) call.storage.delete(key);
  },
};

const secretName = (id: string): string => /^arn:.*?:secret:(.+)-\w{6}$/.exec(id)?.[1] ?? id;

const secret: Twin = {
  get(call, id) {
    const stored = load<StoredSecret>(call, secretKey(call, secretName(id)));
    if (!stored || stored.DeletedDate || (id.startsWith('arn:') && id !== stored.ARN)) return undefined;
    const { ARN: Id, Name, Description, Tags } = stored;
    return asJson({ Id, Name, Description, Tags });
  },
  put(call, model, isNew) {
    const run = (name: string, input: Record<string, Json | undefined>): object =>
      secretOperations[name]?.run(input as never, call) ?? {};
    const { Name = randomUUID(), Description = '', GenerateSecretString } = model;
    const SecretString = model.SecretString ?? (GenerateSecretString ? randomUUID() : undefined);
    const content = { Description, SecretString };
    const { ARN } = run(isNew ? 'CreateSecret' : 'UpdateSecret', { Name, SecretId: Name, ...content }) as StoredSecret;
    const old = load<StoredSecret>(call, secretKey(call, Name as string))?.Tags ?? [];
    run('UntagResource', { SecretId: ARN, TagKeys: old.map(({ Key }) => Key) });
    run('TagResource', { SecretId: ARN, Tags: model.Tags ?? [] });
    return { Id: ARN, Name };
  },
  remove: (call, id) => call.storage.delete(secretKey(call, secretName(id))),
};

export const TWINS: Readonly<Record<string, Twin>> = {
  'AWS::S3::Bucket': bucket,
  'AWS::DynamoDB::Table': table,
  'AWS::SecretsManager::Secret': secret,
};
