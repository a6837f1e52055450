import { defineComponent } from '../../src/plugin/index.js';
import { publishedFiles, refuse } from './published-files.js';

export default defineComponent({
  description: 'A copy of every file of a folder in an S3 bucket. A file that you delete is removed from the bucket.',
  example: 'bucket: shop-files\nfolder: site',
  inputs: {
    bucket: { type: 'string', deferred: true, description: "The bucket's name." },
    folder: {
      type: 'string',
      min: 1,
      description: 'The folder, relative to the project. Hidden files are left out, except in .well-known.',
    },
    mustHave: { type: 'list', items: 'string', default: [], description: 'Files without which the folder is refused.' },
    cacheSeconds: { type: 'integer', default: 300, min: 0, description: 'For how many seconds a file may be cached.' },
  },
  build({ inputs, resource, files, realPath }) {
    const { folder, sources } = publishedFiles(inputs.folder, { files, realPath });
    for (const name of inputs.mustHave) {
      if (!sources.has(name)) refuse('folder', `there is no ${name} in ${folder}`, 'Add it, or name another folder.');
    }
    const cacheControl = `max-age=${inputs.cacheSeconds}`;
    for (const [key, source] of sources) {
      resource('files', 'aws:s3:Object', { bucket: inputs.bucket, key, source, cacheControl }, { key });
    }
    return { keys: [...sources.keys()] };
  },
});
