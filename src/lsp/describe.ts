/** The Markdown of hovers and completions. What users and plugins wrote stays text in it. */
import { holdsSecret, isRequired, typeOf, type Declaration } from '../core/declaration.js';
import { Redactor } from '../core/redaction.js';
import { containsSecret, containsUnknown, fieldOf, mapChildren, type Json, type Value } from '../core/value.js';
import { typeInWords } from '../features/editor/explain.js';
import { configVariable, parseYaml, resolveConfig, type Declared } from '../language/index.js';
import type { Environment } from '../core/environment.js';
import type { ProjectModel } from './project-model.js';

const LONGEST_VALUE = 200;

export const FUNCTIONS: Readonly<Record<string, string>> = {
  file: "$file(path): the text of a file. The path starts at the project's folder.",
  files: '$files(glob): the sorted paths that match.',
  fileBase64: '$fileBase64(path): the bytes of a file, as Base64.',
  fileSha256: '$fileSha256(path): the checksum of a file.',
  archive: '$archive(folder): the path of a zip file of the folder.',
  template: '$template(path, values): the text of a file, with the values filled in.',
  toJson: '$toJson(value): the value as JSON text.',
  fromJson: '$fromJson(text): the value in a JSON text.',
  toYaml: '$toYaml(value): the value as YAML text.',
  fromYaml: '$fromYaml(text): the value in a YAML text.',
  fromCsv: '$fromCsv(text): a mapping for each row of a spreadsheet.',
  lines: '$lines(text): the lines that are not empty.',
  sha256: '$sha256(text): the checksum of a text.',
  sha1: '$sha1(text): the SHA-1 checksum of a text.',
  md5: '$md5(text): the MD5 checksum of a text.',
  cidrSubnet: '$cidrSubnet(network, newBits, index): one subnet of a network.',
  cidrHost: '$cidrHost(network, index): one address in a network.',
  secret: '$secret(value): the value, marked as secret.',
  count: '$count(list): the number of items.',
  join: '$join(list, separator): the texts of a list, joined into one.',
  split: '$split(text, separator): the parts of a text, as a list.',
  replace: '$replace(text, old, new): the text with each match replaced.',
  contains: '$contains(text, part): whether the text holds the part.',
  exists: '$exists(value): whether there is a value.',
  keys: '$keys(mapping): the keys of a mapping.',
  merge: '$merge(mappings): one mapping with the entries of all. Later ones win.',
  lowercase: '$lowercase(text): the text in lower case.',
  uppercase: '$uppercase(text): the text in upper case.',
  string: '$string(value): the value as text.',
  number: '$number(text): the number that a text holds.',
};

export const prose = (text: string): string => text.trim().replace(/[\\`*_[\]<>#|~&!$]/g, '\\$&');

export function code(text: string): string {
  const line = text.replace(/\s+/g, ' ');
  const shown = line.length > LONGEST_VALUE ? `${line.slice(0, LONGEST_VALUE)}...` : line;
  const fence = '`'.repeat(Math.max(0, ...Array.from(shown.matchAll(/`+/g), ([run]) => run.length)) + 1);
  return fence.length > 1 ? `${fence} ${shown} ${fence}` : fence + shown + fence;
}

export const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join('\n\n');

/** `isWritten`: it describes a key that the user writes, and not a field that an expression reads. */
export function describe(name: string, declaration: Declaration, isWritten = false): string {
  const { description, allowed, replaces, default: usual } = declaration;
  const isSecret = holdsSecret(declaration);
  const kind = typeOf(declaration) !== 'any' && typeInWords(declaration);
  const traits = [kind, isWritten && isRequired(declaration) && 'required', declaration.secret && 'secret'];
  return paragraphs(
    [code(name), traits.filter(Boolean).join(', ')].filter(Boolean).join(': '),
    description && prose(description),
    allowed && !isSecret && `One of: ${allowed.map((choice) => code(JSON.stringify(choice))).join(', ')}`,
    usual !== undefined && !isSecret && `Default: ${code(JSON.stringify(usual))}`,
    replaces && '**A change replaces the resource.**',
  );
}

/** A config value, with what it is in each stack. Nothing is decrypted, and nothing from the environment is shown. */
export function describeConfig({ program, stacks }: ProjectModel, declared: Declared, env: Environment): string {
  const { name, declaration, broken } = declared;
  const isSure = !broken && parseYaml(declared.file).root !== undefined;
  const redactor = new Redactor();
  const resolved = Array.from(stacks, ([stackName, stack]) => {
    const { values, origins } = resolveConfig({ program, stack, env });
    redactor.learn(values);
    // The environment may hide a secret that the file holds as plain text.
    redactor.learn(resolveConfig({ program, stack }).values);
    return { stackName, value: fieldOf(values, name), origin: origins.get(name) };
  });
  // What one stack encrypts is secret in all.
  const isSecret = holdsSecret(declaration) || resolved.some(({ value }) => containsSecret(value));
  const redacted = (value: Value): Value =>
    typeof value === 'string' ? redactor.redact(value) : mapChildren(value, redacted);
  const rows = resolved.map(({ stackName, value, origin }) => {
    const row = (text: string): string => `- ${code(stackName)}: ${text}`;
    if (origin === configVariable(name)) return row(`set by ${code(origin)}`);
    if (origin === undefined || value === undefined) return row('no value');
    if (isSecret) return row('a secret');
    if (containsUnknown(value)) return row('not valid');
    const shown = code(JSON.stringify(redacted(value)));
    return row(origin === 'default' ? `${shown} (the default)` : shown);
  });
  const safe = {
    ...declaration,
    secret: isSecret,
    ...(declaration.default && { default: redacted(declaration.default) as Json }),
  };
  // A declaration with a mistake may have been meant to say `secret`.
  return isSure ? paragraphs(describe(name, safe), rows.join('\n')) : code(name);
}
