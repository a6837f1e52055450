import { conform } from '../../core/conform.js';
import { typeOf, type Declaration } from '../../core/declaration.js';
import { error, Failure, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated } from '../../core/graph.js';
import { DOTTED_THOUSANDS } from '../../core/slip.js';
import { askAbout, didYouMean, listWords } from '../../core/spelling.js';
import { secret, UNKNOWN, type Json, type Value } from '../../core/value.js';
import { placeProblem } from '../plain-value.js';
import type { Declared, Program } from '../program/program.js';
import { fromYaml } from '../yaml/from-yaml.js';
import { untypedValue } from '../yaml/untyped-value.js';

/** `where` says who gave the value, if the diagnostic has no line to show it. */
export function undeclared(name: string, config: Program['config'], where = ''): Diagnostic {
  const names = [...config.keys()];
  const meant = names.find((one) => name.endsWith(`:${one}`));
  const known = names.length > 0 ? ` It declares ${listWords(names)}.` : '';
  return error('unknown-config', `the program declares no config ${JSON.stringify(name)}${where}`, {
    hint: /^(?:sandbox|extends)$/.test(name)
      ? `"${name}" is a setting of the stack. In its file, move it left, so that it lines up with "config:".`
      : ((meant ? askAbout(name, meant) : didYouMean(name, names)) ??
        `Declare it under "config:" in the program, or remove this value.${known}${known && ' If it was renamed, use the new name.'}`),
  });
}

/** Text from a command line or the environment. Only a list or a mapping is read as YAML. */
function readGivenText(text: string, declaration: Declaration, subject: string): Json {
  const type = typeOf(declaration);
  if (type === 'any' && !/^\s*[[{]/.test(text)) return untypedValue(text) ?? text;
  if (!['any', 'list', 'map', 'object'].includes(type)) return text;

  const [wanted, example] = type === 'list' ? ['a list', '[a, b]'] : ['a mapping', '{ key: value }'];
  const hint = `Write it as YAML or JSON, such as ${example}, with quotes around it for the shell.`;
  let value: Json;
  try {
    value = fromYaml(text, declaration);
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    if (type === 'any') return text;
    throw new Failure(error('wrong-type', `${subject} cannot be read as ${wanted}: ${thrown.message}`, { hint }));
  }
  if (typeof value === 'object' && value !== null) return value;
  throw new Failure(error('wrong-type', `${subject} must be ${wanted}`, { hint }));
}

function dottedThousands(given: Json, declaration: Declaration, subject: string): Diagnostic[] {
  const isNumber = ['integer', 'number'].includes(typeOf(declaration));
  if (!isNumber || typeof given !== 'string' || !DOTTED_THOUSANDS.test(given)) return [];
  const hint = 'Write thousands without a separator, and a fraction without zeros at its end.';
  return [warning('misread-value', `the dot in the value of ${subject} is a decimal point`, { hint })];
}

/** Converts and checks a value that stands in no file. */
export function convertGiven(
  { declaration }: Declared,
  given: Json,
  subject: string,
  isSecret: boolean,
): Evaluated<Value | undefined> {
  const mark = (value: Value): Value => (isSecret || declaration.secret ? secret(value) : value);
  try {
    const read = typeof given === 'string' ? readGivenText(given, declaration, subject) : given;
    const { value, problems } = conform(mark(read), declaration, subject);
    const diagnostics = problems.map((problem) => placeProblem(problem));
    return { value, diagnostics: problems.length > 0 ? diagnostics : dottedThousands(given, declaration, subject) };
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return { value: mark(UNKNOWN), diagnostics: thrown.diagnostics };
  }
}

/** The value that `config set` should store. What is declared secret, or all of it on request, is marked secret. */
export function convertConfigValue(
  { config }: Pick<Program, 'config'>,
  name: string,
  given: Json,
  options: { readonly secret?: boolean | undefined } = {},
): Evaluated<Value> {
  const declared = config.get(name);
  if (!declared && typeof given === 'string' && config.has(given)) {
    const hint = `Write: drystone config set ${given} VALUE`;
    return {
      value: UNKNOWN,
      diagnostics: [error('unknown-config', 'the name comes first, and then the value', { hint })],
    };
  }
  if (!declared) return { value: UNKNOWN, diagnostics: [undeclared(name, config)] };
  if (declared.broken) {
    // It is not known whether the value has to be encrypted.
    const details = {
      span: declared.nameSpan,
      concealed: true,
      hint: 'Run "drystone validate", and correct it first.',
    };
    return {
      value: UNKNOWN,
      diagnostics: [error('invalid-declaration', `the declaration of config "${name}" has a mistake`, details)],
    };
  }
  const { value = null, diagnostics } = convertGiven(declared, given, `config "${name}"`, options.secret ?? false);
  // Once it is stored as a number, nothing shows what was typed.
  return { value, diagnostics: diagnostics.map((one) => ({ ...one, severity: 'error' })) };
}
