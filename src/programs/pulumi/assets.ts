/** Turns Pulumi's assets and archives into what a provider takes: the path of a file, or its text. */
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import type { ArchivedFile, ArchiveMaker } from '../../core/archive.js';
import { codeOf, error, Failure } from '../../core/diagnostic.js';
import { valueAt } from '../../core/path.js';
import { decodeText } from '../../core/text.js';
import { containsSecret, containsUnknown, entriesOf, isMapping, reveal, secret, UNKNOWN } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import { projectPath } from '../../evaluator/index.js';
import type { InputOptions } from '../../pulumi/names/index.js';
import { signatureOf, SIGNATURES } from '../../pulumi/values.js';
import type { Runs } from './runs.js';

function refuse(message: string, hint: string): never {
  throw new Failure(error('unreadable-file', message, { hint }));
}

/** Its functions throw a `Failure`. `properties` are the ones that hold the assets. */
export function assetOptions({ setting, secrets }: Runs, properties: Mapping): InputOptions {
  const { files } = setting.request;
  const archives = files.archives as ArchiveMaker;
  const pathOf = ({ path }: Mapping): string | undefined =>
    typeof path === 'string' ? projectPath(files.dir, resolve(setting.project.dir, path)) : undefined;
  const statsOf = (path: string): ReturnType<typeof statSync> =>
    statSync(resolve(files.dir, path), { throwIfNoEntry: false });
  const isFile = (path: string | undefined): path is string => path !== undefined && !statsOf(path)?.isDirectory();

  function bytesOf(asset: Mapping): Uint8Array {
    const path = pathOf(asset);
    if (typeof asset.uri === 'string')
      refuse(
        'Drystone does not support remote assets and archives',
        'Download it into the project, and give its path.',
      );
    if (path === undefined) return Buffer.from(typeof asset.text === 'string' ? asset.text : '');
    try {
      return files.read(path);
    } catch (thrown) {
      const cause = codeOf(thrown) === 'ENOENT' ? 'does not exist' : `cannot be read (${codeOf(thrown)})`;
      return refuse(`the file ${JSON.stringify(path)} ${cause}`, "Give its path from the program's folder.");
    }
  }

  function contentsOf(asset: Mapping, name: string): readonly ArchivedFile[] {
    const path = pathOf(asset);
    if (signatureOf(asset) === SIGNATURES.asset || asset.uri) {
      const isExecutable = path !== undefined && (Number(statsOf(path)?.mode) & 0o100) !== 0;
      return [{ name, bytes: bytesOf(asset), isExecutable }];
    }
    if (isFile(path))
      refuse(
        `${path} is not a folder`,
        'Inside an AssetArchive, give the folder of the files, and not a packed archive.',
      );
    if (path !== undefined) {
      const inside = archives.read({ folder: path, exclude: [], refuseProject: false });
      return inside.map((file) => ({ ...file, name: posix.join(name, file.name) }));
    }
    const parts = entriesOf(isMapping(asset.assets) ? asset.assets : {});
    return parts.flatMap(([inner, part]) => (isMapping(part) ? contentsOf(part, posix.join(name, inner)) : []));
  }

  function convert(asset: Mapping, wanted: 'path' | 'content', isSecret: boolean): Value {
    const [path, isAsset] = [pathOf(asset), signatureOf(asset) === SIGNATURES.asset];
    if (!isAsset && !isFile(path)) return archives.pack(contentsOf(asset, ''), isSecret);
    const bytes = bytesOf(asset);
    if (isAsset && wanted === 'content') return decodeText(bytes).text;
    if (!isAsset && /\.(?:tar|tgz|gz)$/.test(path ?? ''))
      refuse(`${path} is not a zip file`, 'Give a zip file, or the folder of the files.');
    return path ?? archives.keep(bytes, isSecret);
  }

  return {
    special(given, at, wanted) {
      if (containsUnknown(given)) return UNKNOWN;
      const asset = reveal(given) as Mapping;
      const path = pathOf(asset);
      const isSecret =
        containsSecret(valueAt(properties, at)) ||
        holdsSecretText(asset) ||
        (isFile(path) && files.isSecret?.(path) === true);
      const value = convert(asset, wanted, isSecret);
      return isSecret ? secret(value) : value;
    },
    hash(asset, form) {
      if (containsUnknown(asset)) return UNKNOWN;
      const path = pathOf(asset);
      if (!isFile(path)) return undefined;
      const [algorithm, encoding] = form === 'md5-hex' ? (['md5', 'hex'] as const) : (['sha256', 'base64'] as const);
      const digest = createHash(algorithm).update(bytesOf(asset)).digest(encoding);
      return files.isSecret?.(path) ? secret(digest) : digest;
    },
  };

  function holdsSecretText({ text, assets }: Mapping): boolean {
    if (typeof text === 'string') return secrets.foundIn(text).length > 0;
    return isMapping(assets) && Object.values(assets).some((part) => isMapping(part) && holdsSecretText(part));
  }
}
