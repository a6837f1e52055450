import type { Hover, Position } from 'vscode-languageserver';
import { typeOf, type Declaration } from '../core/declaration.js';
import type { SourceSpan } from '../core/source.js';
import { fieldOf } from '../core/value.js';
import { parseTemplate } from '../expression/index.js';
import { spanWithin, type ScalarNode } from '../language/index.js';
import type { Environment } from '../core/environment.js';
import { declarationAt, stepInto, type OpenFile } from './declaration-at.js';
import { code, describe, describeConfig, FUNCTIONS, paragraphs, prose } from './describe.js';
import { toOffset, toRange, touches } from './positions.js';
import { scopeAt } from './scope-at.js';
import { leavesOf, textAt, type Leaf } from './tree.js';

interface Found {
  readonly text: string | undefined;
  readonly span: SourceSpan;
}

function ofConfig({ model }: OpenFile, name: unknown, env: Environment): string | undefined {
  const declared = model.program.config.get(String(name));
  return declared && describeConfig(model, declared, env);
}

async function ofType(file: OpenFile, section: unknown, type: string | undefined): Promise<string | undefined> {
  if (!type || (section !== 'resources' && section !== 'lookups' && section !== 'policies')) return undefined;
  const schema = (await file.types.meaningsOf(type, file.path))?.[section];
  return schema && paragraphs(code(type), schema.description && prose(schema.description));
}

async function ofKey(file: OpenFile, { path, text }: Leaf, env: Environment): Promise<string | undefined> {
  const inner = path[0] === 'tests' ? path.slice(2) : path;
  if (inner[0] === 'config' && inner.length === 2) return ofConfig(file, text, env);
  if (path.length === 2 && path[0] !== 'deployed') return ofType(file, path[0], textAt(file.root, [...path, 'type']));
  const declaration = await declarationAt(file, path);
  if (!declaration || (typeOf(declaration) === 'any' && !declaration.description)) return undefined;
  return describe(text, declaration, true);
}

async function inExpression(
  file: OpenFile,
  { path }: Leaf,
  scalar: ScalarNode,
  offset: number,
  env: Environment,
): Promise<Found | undefined> {
  for (const { 0: call, 1: name = '', index } of scalar.text.matchAll(/\$(\w+)(?=\()/g)) {
    const span = spanWithin(scalar, index, index + call.length);
    if (!touches(span, offset)) continue;
    const own = file.model.program.functions.get(name)?.source?.text;
    return {
      span,
      text: prose(own ? `${call}: a function of this project, in ${own}` : (fieldOf(FUNCTIONS, name) ?? '')),
    };
  }
  const scope = await scopeAt(file, path);
  for (const reference of parseTemplate(scalar.text).references) {
    const shape = scope.shapeOf(reference.name);
    const span = spanWithin(scalar, reference.start, reference.end);
    if (touches(span, offset)) {
      return { span, text: shape && paragraphs(describe(reference.name, shape), shape.title && code(shape.title)) };
    }
    let declaration: Declaration | undefined = shape;
    for (const [index, step] of reference.steps.entries()) {
      const key = 'key' in step ? step.key : declaration?.items ? 0 : '*';
      declaration = stepInto(declaration, key);
      const at = spanWithin(scalar, step.start, step.end);
      if (!('key' in step) || !touches(at, offset)) continue;
      const isConfig = reference.name === 'config' && index === 0 && declaration;
      return {
        span: at,
        text: isConfig ? ofConfig(file, key, env) : declaration && describe(String(key), declaration),
      };
    }
  }
  return undefined;
}

async function find(file: OpenFile, offset: number, env: Environment): Promise<Found | undefined> {
  const leaf = [...leavesOf(file.root)].find(({ span }) => touches(span, offset));
  if (!leaf) return undefined;
  const { path, span, scalar, text } = leaf;
  if (!scalar) return { span, text: await ofKey(file, leaf, env) };
  if (text.includes('${')) return inExpression(file, leaf, scalar, offset, env);
  const isType = path.length === 3 && (path[2] === 'type' || path[2] === 'source');
  return isType ? { span, text: await ofType(file, path[0], text) } : undefined;
}

export async function hover(file: OpenFile, position: Position, env: Environment): Promise<Hover | null> {
  const found = file.root && (await find(file, toOffset(file.root.span.file, position), env));
  return found?.text ? { contents: { kind: 'markdown', value: found.text }, range: toRange(found.span) } : null;
}
