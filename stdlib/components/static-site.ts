import { isAbsolute, posix, relative, sep } from 'node:path';
import { defineComponent, interpolate, ProviderError } from '../../src/plugin/index.js';
import { bucketNameRules } from '../providers/aws/s3/bucket-name.js';

function refuse(input: string, message: string, hint: string): never {
  throw new ProviderError(message, { code: 'invalid-value', path: [input], hint });
}

/** The segments of a path relative to a folder, or undefined if the path is outside the folder. */
function wayDown(folder: string, path: string): string[] | undefined {
  const way = relative(folder, path);
  const names = way.split(sep);
  return isAbsolute(way) || names[0] === '..' ? undefined : names;
}

const isHidden = (name: string, depth: number): boolean =>
  name.startsWith('.') && (depth > 0 || name !== '.well-known');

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
    const folder = posix.normalize(inputs.folder.replaceAll('\\', '/')).replace(/\/$/, '');
    const realFolder = realPath(folder || '/');
    if (/^[./]*$/.test(folder) || wayDown(realFolder, realPath('.'))) {
      refuse('folder', 'this would publish the whole project', "Give the site's files a folder of their own.");
    }
    // Glob patterns cannot escape special characters, so each one becomes a wildcard.
    // Files of other folders that match as a result are filtered out.
    const root = folder.replace(/[^\p{L}\p{N} ./:_-]/gu, (special) => '?'.repeat(special.length));
    const found = [...files(`${root}/**/*`), ...files(`${root}/.well-known/**/*`)];
    const inside = found.map((path): [string, string] => [posix.relative(folder, path), path]);
    const sources = new Map(inside.filter(([key]) => !key.startsWith('../')));
    for (const path of sources.values()) {
      const way = wayDown(realFolder, realPath(path));
      if (way && !way.some(isHidden)) continue;
      refuse(
        'folder',
        `a symbolic link leads from ${path} to a file that is ${way ? 'hidden' : `outside ${folder}`}`,
        'Remove the link. If the file is meant to be public, put a copy in its place.',
      );
    }
    // Without this, a misspelt or unbuilt folder would take every page off the site.
    if (sources.size === 0) {
      refuse('folder', `there are no files in ${folder}`, "The path starts from the project's folder.");
    }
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
