import { defineComponent, interpolate } from '../../src/plugin/index.js';
import { bucketNameRules } from '../providers/aws/s3/bucket-name.js';
import { publishedFiles, refuse } from './published-files.js';

export default defineComponent({
  description: 'A public website on AWS: an S3 bucket that serves every file of a folder, over HTTP.',
  example: 'folder: site\nerrorPage: 404.html',
  inputs: {
    folder: {
      type: 'string',
      min: 1,
      description:
        "The folder with the site's files, relative to the project. Hidden files are not published, except in .well-known.",
    },
    name: {
      ...bucketNameRules,
      optional: true,
      deferred: true,
      description: "The bucket's name. If left out, a name is generated.",
    },
    indexPage: { type: 'string', default: 'index.html', description: 'The file to show for a folder.' },
    errorPage: { type: 'string', optional: true, description: 'The file to show for a missing page.' },
    cacheSeconds: {
      type: 'integer',
      default: 300,
      min: 0,
      description: 'For how many seconds browsers may cache a file.',
    },
    tags: { type: 'map', values: 'string', default: {}, deferred: true, description: "The bucket's tags." },
  },
  build({ inputs, resource, files, realPath }) {
    const { folder, sources } = publishedFiles(inputs.folder, { files, realPath });
    for (const input of ['indexPage', 'errorPage'] as const) {
      const page = inputs[input];
      if (page === undefined || sources.has(page)) continue;
      refuse(input, `there is no ${page} in ${folder}`, `Add that file, or name another as ${input}.`);
    }

    const bucket = resource('bucket', 'aws:s3:Bucket', {
      name: inputs.name,
      blockPublicAccess: false,
      website: { indexDocument: inputs.indexPage, errorDocument: inputs.errorPage },
      tags: inputs.tags,
    });
    const Resource = interpolate`${bucket.arn}/*`;
    resource('policy', 'aws:s3:BucketPolicy', {
      bucket: bucket.name,
      policy: { Statement: [{ Sid: 'PublicRead', Effect: 'Allow', Principal: '*', Action: 's3:GetObject', Resource }] },
    });
    const cacheControl = `max-age=${inputs.cacheSeconds}`;
    for (const [key, source] of sources) {
      resource('files', 'aws:s3:Object', { bucket: bucket.name, key, source, cacheControl }, { key });
    }
    return { url: bucket.websiteUrl, name: bucket.name, arn: bucket.arn };
  },
});
