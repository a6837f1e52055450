/** Assets and archives, as the paths and texts that providers take. */
import { refuse } from '../findings.js';
import { quote, template } from './code.js';
import { ASSET_FUNCTIONS } from './functions.js';
import { fieldsIn, textOf, type Expr, type ExprOf } from './parse-value.js';
import type { Writer } from './writer.js';

type Asset = ExprOf<'call'>;

export const isAsset = (expr: Expr): boolean => expr.kind === 'call' && ASSET_FUNCTIONS.includes(expr.name);

const DOWNLOAD = "Download the file into the project's folder, and give its path.";
const expression = (code: string): string => template([{ code }]);

function contentOf(writer: Writer, { name, argument, span }: Asset): string {
  if (name === 'stringasset') return writer.code(argument);
  if (name === 'fileasset') return `$file(${writer.code(writer.path(argument))})`;
  if (name.startsWith('remote')) refuse(span, 'Drystone does not download assets', DOWNLOAD);
  return refuse(span, 'an archive cannot stand here', 'Put the files into one folder, and write ${$archive(folder)}.');
}

/** `$archive` takes one folder, and further files as texts. */
function archiveOf(writer: Writer, asset: Asset): string {
  let folder: string | undefined;
  const files: string[] = [];
  const add = ({ argument }: Asset, prefix: string): void => {
    for (const { key, value } of fieldsIn(argument)) {
      const [name, part] = [textOf(key), writer.scope.resolve(value)];
      if (name === undefined || part.kind !== 'call')
        refuse(value.span, 'this is not an asset with a plain name', 'Write it with $archive.');
      const isTop = prefix === '' && /^\.?\/?$/.test(name);
      if (part.name === 'assetarchive') add(part, isTop ? '' : `${prefix}${name}/`);
      else if (part.name === 'filearchive' && isTop && !folder) folder = writer.code(writer.path(part.argument));
      else files.push(`${quote(prefix + name)}: ${contentOf(writer, part)}`);
    }
  };
  add(asset, '');
  const options = [
    ...(folder ? [] : ["'exclude': ['*']"]),
    ...(files.length > 0 ? [`'files': {${files.join(', ')}}`] : []),
  ];
  return `$archive(${folder ?? "'.'"}${options.length > 0 ? `, {${options.join(', ')}}` : ''})`;
}

/** The file that an asset is, unless it has to be made. */
function fileOf(writer: Writer, { name, argument }: Asset): Expr | undefined {
  const resolved = writer.scope.resolve(argument);
  const ending = textOf(resolved.kind === 'text' ? resolved.parts.at(-1) : resolved) ?? '';
  if (name === 'filearchive' && /\.(?:tar|tgz|tar\.gz)$/i.test(ending))
    refuse(
      argument.span,
      'Drystone does not turn a tar file into a zip file',
      'Give a zip file, or write ${$archive(folder)}.',
    );
  return name === 'fileasset' || (name === 'filearchive' && /\.(?:zip|jar)$/i.test(ending))
    ? writer.path(argument)
    : undefined;
}

export function writeAsset(writer: Writer, asset: Asset, wanted: 'path' | 'content'): string {
  const { name, argument, span } = asset;
  if (name === 'stringasset' && wanted === 'content') return template(writer.pieces(argument));
  if (wanted === 'content' || name.startsWith('remote')) return expression(contentOf(writer, asset));
  const file = fileOf(writer, asset);
  if (file) return template(writer.pieces(file));
  if (name === 'filearchive') return expression(`$archive(${writer.code(writer.path(argument))})`);
  if (name === 'assetarchive') return expression(archiveOf(writer, asset));
  return refuse(
    span,
    'this property takes the path of a file, and no text',
    'Write the text with a local:File, and give its path.',
  );
}

/** The checksum by which a provider sees that a file has changed. What `$archive` makes needs none. */
export function writeHash(writer: Writer, asset: Asset, form: string): string | undefined {
  const file = fileOf(writer, asset);
  const path = file && writer.code(file);
  if (!path) return undefined;
  if (form !== 'md5-hex') return expression(`$fileSha256(${path}, 'base64')`);
  writer.parts.findings.note(
    asset.span,
    'a change to this file is not noticed',
    'For a text file, add content_md5: ${$md5($file(path))}',
  );
  return undefined;
}
