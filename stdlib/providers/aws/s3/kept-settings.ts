/** Writing an object again resets all that the request leaves out, so what has no property is carried over. */
import type { GetObjectAclOutput, Permission, PutObjectCommandInput } from '@aws-sdk/client-s3';
import type { S3 } from '../connection/services.js';
import { headObject, type ObjectAt } from './read-object.js';

/** Most buckets have no access lists, so a role need not have the right to read them. */
const NO_ACCESS_LIST = ['AccessDenied', 'NotImplemented', 'NoSuchKey'];

export async function keptSettings(s3: S3, at: ObjectAt): Promise<Partial<PutObjectCommandInput>> {
  const head = await headObject(s3, at);
  if (!head) return {};
  const { StorageClass, WebsiteRedirectLocation, ContentLanguage, Expires } = head;
  const { ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled } = head;
  // Without a KMS key of its own, the new content is encrypted as the bucket now says.
  const encryption = SSEKMSKeyId ? { ServerSideEncryption, SSEKMSKeyId, BucketKeyEnabled } : {};
  const accessList = await s3.sendUnless(NO_ACCESS_LIST, 'GetObjectAcl', at);
  return { StorageClass, WebsiteRedirectLocation, ContentLanguage, Expires, ...encryption, ...grantsIn(accessList) };
}

function grantsIn({ Owner, Grants = [] }: GetObjectAclOutput = {}): Partial<PutObjectCommandInput> {
  // A bucket without access lists shows the owner alone, and refuses a request that names grants.
  if (Grants.every(({ Grantee }) => Grantee?.ID === Owner?.ID && !Grantee?.URI)) return {};
  const holdersOf = (permission: Permission): string | undefined =>
    Grants.filter((grant) => grant.Permission === permission)
      .map(({ Grantee }) => (Grantee?.URI ? `uri="${Grantee.URI}"` : `id="${Grantee?.ID}"`))
      .join(', ') || undefined;
  return {
    GrantFullControl: holdersOf('FULL_CONTROL'),
    GrantRead: holdersOf('READ'),
    GrantReadACP: holdersOf('READ_ACP'),
    GrantWriteACP: holdersOf('WRITE_ACP'),
  };
}
