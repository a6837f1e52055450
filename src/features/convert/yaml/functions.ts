/** Pulumi's `fn::` functions, and the common ones of its `std` package, as expressions. */
import { refuse } from '../findings.js';
import { alone, quote, steps } from './code.js';
import { childrenOf, descendantsOf, fieldIn, fieldsIn, textOf, type Expr, type ExprOf } from './parse-value.js';
import type { Parts, Scope } from './scope.js';

/** What a function needs in order to write its arguments. */
export interface Expressions {
  readonly parts: Parts;
  readonly scope: Scope;
  code(expr: Expr): string;
  path(expr: Expr): Expr;
  lookupFor(expr: Expr): string;
  hasRenamedFields(expr: Expr): boolean;
}

/** Each `{name}` is an argument, and `{@name}` is one that is the path of a file. */
const STANDARD = new Map(
  Object.entries({
    abs: '$abs({input})',
    base64decode: '$base64decode({input})',
    base64encode: '$base64encode({input})',
    ceil: '$ceil({input})',
    cidrhost: '$cidrHost({input}, {host})',
    cidrsubnet: '$cidrSubnet({input}, {newbits}, {netnum})',
    file: '$file({@input})',
    filebase64: '$fileBase64({@input})',
    filebase64sha256: "$fileSha256({@input}, 'base64')",
    filesha256: '$fileSha256({@input})',
    floor: '$floor({input})',
    join: '$join({input}, {separator})',
    jsondecode: '$fromJson({input})',
    lower: '$lowercase({input})',
    max: '$max({input})',
    md5: '$md5({input})',
    map: '($all := {args}; $merge($map($all, function($key, $at) { $at % 2 = 0 ? {$key: $all[$at + 1]} : {} })))',
    merge: '$merge({input})',
    min: '$min({input})',
    parseint: '$number({input})',
    sha1: '$sha1({input})',
    sha256: '$sha256({input})',
    split: '$split({text}, {separator})',
    sum: '$sum({input})',
    upper: '$uppercase({input})',
  }),
);

export const ASSET_FUNCTIONS = [
  'fileasset',
  'stringasset',
  'remoteasset',
  'filearchive',
  'remotearchive',
  'assetarchive',
];

export const isStandardFunction = (token: string): boolean => token.startsWith('std:');

/** Undefined for a function of a provider. */
export function writeStandardFunction(
  writer: Expressions,
  { token, inputs, result, span }: ExprOf<'invoke'>,
): string | undefined {
  if (!isStandardFunction(token)) return undefined;
  const hint = 'Write it as an expression. For the functions, run: drystone explain expressions';
  const form = STANDARD.get(token.split(':').at(-1) ?? '') ?? refuse(span, `${token} is not converted`, hint);
  const unused = fieldsIn(inputs).find(({ key }) => !form.includes(`${textOf(key)}}`));
  if (unused) refuse(unused.key.span, `this argument of ${token} is not converted`, hint);
  const code = form.replaceAll(/\{(@?)(\w+)\}/g, (_, isPath: string, name: string) => {
    const value = fieldIn(inputs, name)?.value ?? refuse(span, `${token} has no argument "${name}"`, hint);
    return writer.code(isPath ? writer.path(value) : value);
  });
  return result[0] === 'result' ? code + steps(result.slice(1)) : `{'result': ${code}}`;
}

export function pairIn({ argument, name, span }: ExprOf<'call'>): readonly [Expr, Expr] {
  const [first, second, third] = argument.kind === 'list' ? argument.items : [];
  if (!first || !second || third)
    refuse(span, `fn::${name} takes a list of two values`, 'Write the value that is meant.');
  return [first, second];
}

/** Gives back the same object if all keys are in order already. */
function withSortedKeys(scope: Scope, given: Expr): Expr {
  const expr = scope.resolve(given);
  let sorted = expr;
  if (expr.kind === 'list') sorted = { ...expr, items: expr.items.map((item) => withSortedKeys(scope, item)) };
  if (expr.kind === 'mapping') {
    const fields = expr.fields.map(({ key, value }) => ({ key, value: withSortedKeys(scope, value) }));
    sorted = { ...expr, fields: fields.sort((a, b) => ((textOf(a.key) ?? '') < (textOf(b.key) ?? '') ? -1 : 1)) };
  }
  const before = childrenOf(expr);
  return childrenOf(sorted).every((child, index) => child === before[index]) ? given : sorted;
}

/**
 * Pulumi sorts the keys, and escapes `<`, `>` and `&`. The same text is written here, since another would change or
 * replace what holds it. An IAM policy keeps its order, because its provider compares the meaning.
 */
export function writeJson(writer: Expressions, value: Expr): string {
  if (writer.hasRenamedFields(value)) {
    const hint = 'Write a mapping with the fields that are needed, under the names that the reader expects.';
    refuse(value.span, 'this JSON would have other field names than in Pulumi', hint);
  }
  const resolved = writer.scope.resolve(value);
  if (fieldIn(resolved, 'Statement')) return `$toJson(${writer.code(value)})`;
  const text = descendantsOf(resolved)
    .map((part) => textOf(writer.scope.resolve(part)))
    .join('');
  return ['&', '<', '>']
    .filter((sign) => text.includes(sign))
    .reduce(
      (code, sign) => `$replace(${code}, '${sign}', ${quote(`\\u00${sign.charCodeAt(0).toString(16)}`)})`,
      `$toJson(${writer.code(withSortedKeys(writer.scope, value))})`,
    );
}

function writeLength(writer: Expressions, value: Expr): string {
  const resolved = writer.scope.resolve(value);
  const code = writer.code(value);
  const isConfig = resolved.kind === 'reference' && resolved.path.length === 0 && !writer.scope.targetOf(resolved);
  const declared = isConfig ? writer.parts.config.find(resolved.name)?.type?.['type'] : undefined;
  if (
    declared === 'list' ||
    resolved.kind === 'list' ||
    resolved.kind === 'mapping' ||
    (resolved.kind === 'call' && resolved.name === 'split')
  )
    return `$count(${code})`;
  if (declared === 'string' || resolved.kind === 'text' || resolved.kind === 'literal') return `$length(${code})`;
  return `($type(${code}) = 'string' ? $length($string(${code})) : $count(${code}))`;
}

export function writeCall(writer: Expressions, call: ExprOf<'call'>): string {
  const { name, argument, span } = call;
  const plain = (fn: string): string => `$${fn}(${alone(writer.code(argument))})`;
  const ofFile = (fn: string, more = ''): string => `$${fn}(${writer.code(writer.path(argument))}${more})`;
  switch (name) {
    case 'join':
    case 'split': {
      const [separator, value] = pairIn(call);
      return `$${name}(${writer.code(value)}, ${writer.code(separator)})`;
    }
    case 'select': {
      const [index, list] = pairIn(call);
      return `${writer.code(list)}[${index.kind === 'literal' ? writer.code(index) : `$number(${writer.code(index)})`}]`;
    }
    case 'tojson':
      return writeJson(writer, argument);
    case 'tobase64':
      return plain('base64encode');
    case 'frombase64':
      return plain('base64decode');
    case 'sha1':
    case 'secret':
      return plain(name);
    case 'unsecret':
      writer.parts.findings.note(
        span,
        'this value stays secret, since Drystone has no fn::unsecret',
        'To see it, add --show-secrets.',
      );
      return writer.code(argument);
    case 'readfile':
      return ofFile('file');
    case 'filebase64':
      return ofFile('fileBase64');
    case 'filebase64sha256':
      return ofFile('fileSha256', ", 'base64'");
    case 'length':
      return writeLength(writer, argument);
    case 'singleornone': {
      const list = writer.code(argument);
      return `($count(${list}) > 1 ? $error('the list has more than one item') : ${list}[0] ?? null)`;
    }
    case 'pulumiresourcename':
    case 'pulumiresourcetype': {
      const [resource] = writer.scope.resourcesIn(argument);
      return quote((name === 'pulumiresourcename' ? resource?.logicalName : resource?.token) ?? '');
    }
    case 'stackreference': {
      const [, output] = pairIn(call);
      const key = textOf(output);
      return `${writer.lookupFor(call)}.outputs${key === undefined ? `[${writer.code(output)}]` : steps([key])}`;
    }
    default:
      if (ASSET_FUNCTIONS.includes(name))
        refuse(
          span,
          'an asset or an archive can only be converted as a property of a resource',
          'Use $file(path) for a text, or $archive(folder) for a zip file.',
        );
      return refuse(span, `Pulumi YAML has no function fn::${name}`, 'If it is a plain key, write it by hand.');
  }
}
