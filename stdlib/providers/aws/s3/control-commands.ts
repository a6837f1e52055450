/**
 * TagResource and UntagResource belong to the S3 Control API, whose SDK is a package of its own. They are signed and
 * answered like DeleteBucketTagging, so these commands are that one with another host, path and body.
 */
import { DeleteBucketTaggingCommand } from '@aws-sdk/client-s3';
import type { OwnBucket } from './bucket-name.js';

interface HttpRequest {
  method: string;
  hostname: string;
  path: string;
  query: Record<string, string[]>;
  headers: Record<string, string>;
  body?: string;
}

interface Target extends OwnBucket {
  readonly ResourceArn: string;
}

type TagInput = Target & { readonly Tags: readonly { Key: string; Value: string }[] };
type UntagInput = Target & { readonly TagKeys: string[] };

const NAMESPACE = 'http://awss3control.amazonaws.com/doc/2018-08-20/';
/** The part of an AWS host name that S3 Control replaces. A custom endpoint does not match, and serves both APIs. */
const S3_HOST = /^(.+\.)?s3(?=(-fips)?(\.dualstack)?\.[\w-]+\.amazonaws\.)/;

const escapeXml = (text: string): string => text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);

class ControlCommand extends DeleteBucketTaggingCommand {
  constructor({ Bucket, ExpectedBucketOwner: account = '', ResourceArn }: Target, parts: Partial<HttpRequest>) {
    super({ Bucket });
    this.middlewareStack.add(
      (next) => (args) => {
        const request = Object.assign(args.request as HttpRequest, parts);
        const basePath = request.path.replace(new RegExp(`/(${Bucket}/?)?$`), '');
        request.path = `${basePath}/v20180820/tags/${encodeURIComponent(ResourceArn)}`;
        request.hostname = request.hostname.replace(S3_HOST, `${account}.s3-control`);
        request.headers['x-amz-account-id'] = account;
        if (request.body) request.headers['content-type'] = 'application/xml';
        return next(args);
      },
      { step: 'build', priority: 'high' },
    );
  }
}

export class TagResourceCommand extends ControlCommand {
  declare readonly input: TagInput;

  constructor(input: TagInput) {
    const tags = input.Tags.map(
      ({ Key, Value }) => `<Tag><Key>${escapeXml(Key)}</Key><Value>${escapeXml(Value)}</Value></Tag>`,
    );
    const body = `<TagResourceRequest xmlns="${NAMESPACE}"><Tags>${tags.join('')}</Tags></TagResourceRequest>`;
    super(input, { method: 'POST', query: {}, body });
  }
}

export class UntagResourceCommand extends ControlCommand {
  declare readonly input: UntagInput;

  constructor(input: UntagInput) {
    super(input, { method: 'DELETE', query: { tagKeys: input.TagKeys } });
  }
}
