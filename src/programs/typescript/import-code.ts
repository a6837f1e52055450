import { entriesOf, isList, isMapping, Secret, type Value } from '../../core/value.js';
import type { ImportedResource } from '../program-source.js';

const isIdentifier = (name: string): boolean => /^[A-Za-z_]\w*$/.test(name);

/** Only a computed key can be `__proto__`. Any other form of it sets the object's prototype. */
function keyCode(key: string): string {
  if (key === '__proto__') return '["__proto__"]';
  return isIdentifier(key) ? key : JSON.stringify(key);
}

function objectCode(fields: readonly (readonly [string, string])[], indent: string): string {
  const lines = fields.map(([key, code]) => `${indent}  ${keyCode(key)}: ${code},\n`);
  return lines.length > 0 ? `{\n${lines.join('')}${indent}}` : '{}';
}

function valueCode(value: Value, indent: string): string {
  if (value instanceof Secret) {
    const name = value.reveal() as string;
    return isIdentifier(name) ? `config.${name}` : `config[${JSON.stringify(name)}]`;
  }
  if (isList(value)) return `[${value.map((item) => valueCode(item, indent)).join(', ')}]`;
  if (!isMapping(value)) return JSON.stringify(value);
  return objectCode(
    entriesOf(value).map(([key, field]) => [key, valueCode(field, `${indent}  `)]),
    indent,
  );
}

/** A call of `resource` that adopts the object in one stack. */
export function importCode({ name, type, stack, id, properties, nameInput, options }: ImportedResource): string {
  const argument = (fields: [string, Value][], ofOneStack: string | undefined): string => {
    const codes = fields.map(([key, value]): [string, string] => {
      const code = valueCode(value, '  ');
      const isOwn = key === ofOneStack && typeof value === 'string';
      return [key, isOwn ? `stack === ${JSON.stringify(stack)} ? ${code} : undefined` : code];
    });
    return objectCode(codes, '');
  };
  const given = argument(entriesOf(properties), nameInput);
  const chosen = argument([...entriesOf(options), ['import', id]], 'import');
  return `resource(${JSON.stringify(name)}, ${JSON.stringify(type)}, ${given}, ${chosen});\n`;
}
