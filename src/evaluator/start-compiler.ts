import type { NodeId } from '../core/graph.js';
import { entriesOf } from '../core/value.js';
import { parseExpression, parseTemplate, type Shape } from '../expression/index.js';
import { spanWithin } from '../language/index.js';
import type { BuildComponent } from './add-provided-component.js';
import { addProviders } from './add-provider.js';
import { checkProgram, type Library } from './check-body.js';
import { codeContents, type CodeContents } from './code-contents.js';
import { compileTemplate, WANT_CONDITION, type Checker } from './compile-node.js';
import { expandBuilt, expandContents } from './expand-contents.js';
import type { Part, TemplateLeaf } from './form.js';
import type { Frame, LexicalScope } from './frame.js';
import { loadFunctions } from './host-functions.js';
import type { Started } from './live-program.js';
import { ProviderCatalog } from './provider-catalog.js';
import type { CompileRequest, ExtraExpression } from './request.js';
import { Compiler } from './compiler.js';
import { constant, type Source, type Work } from './source.js';
import { withNames } from './static-scope.js';
import { TypeCatalog } from './type-catalog.js';
import { emitValue } from './value-now.js';
import { wire } from './wire.js';

const LAST = [Number.MAX_SAFE_INTEGER];

export const outputId = (name: string): NodeId => `output:${name}`;
export const expressionId = (position: number): NodeId => `expression:${position}`;

/** Adds the node for an output or an extra expression. Nothing can refer to it, so it cannot be part of a cycle. */
function addResult(id: NodeId, part: Part, scope: LexicalScope, position: number): void {
  function* work(): Work<Source> {
    emitValue(id, yield* wire(part, scope), undefined, [...LAST, position]);
    return { kind: 'node', id };
  }
  scope.frame.compiler.tasks.spawn(id, work());
}

function addExpression(
  { source, names = {}, condition }: ExtraExpression,
  position: number,
  frame: Frame,
  checker: Checker,
): void {
  const extra = new Map(entriesOf(names).map(([name, value]) => [name, constant(value)]));
  const shapes = new Map(Array.from(extra.keys(), (name): [string, Shape] => [name, {}]));
  const template = 'kind' in source ? parseTemplate(source.text) : parseExpression(source.text);
  const spanOf: TemplateLeaf['spanOf'] = ({ start, end }) =>
    'kind' in source ? spanWithin(source, start, end) : { file: source, start, end };
  const part = compileTemplate(template, spanOf, condition ? WANT_CONDITION : undefined, {
    ...checker,
    project: undefined,
    names: withNames(checker.names, shapes),
  });
  addResult(expressionId(position), part, { frame, extra }, position);
}

function shapesOf({ children }: CodeContents): [string, Shape][] {
  return children.map(({ block: { name, type, forEach }, key }) => {
    // Children that code gave keys to may each have a type of their own.
    if (key !== undefined) return [name, { type: 'map' }];
    const shape = type?.shape ?? {};
    return [name, forEach ? { type: 'map', values: shape } : shape];
  });
}

/** Loads plugins, runs the static checks, and queues the tasks that build the graph. */
export async function startCompiler(request: CompileRequest, buildComponent?: BuildComponent): Promise<Started> {
  const compiler = new Compiler(request);
  const providers = new ProviderCatalog(compiler);
  await providers.loadDeclared();
  const functions = await loadFunctions(compiler);
  const library: Library = {
    compiler,
    providers,
    functions,
    types: new TypeCatalog(compiler, providers),
    components: new Map(),
  };
  const { built } = request;
  const code: CodeContents = built
    ? await codeContents(library, built, built.guard, (found) => compiler.report(found))
    : { children: [], outputs: new Map() };
  const program = await checkProgram(library, shapesOf(code));

  const frame: Frame = {
    compiler,
    address: undefined,
    label: '',
    order: [],
    usedAt: undefined,
    inherited: {
      dependsOn: [],
      protect: undefined,
      retainOnDelete: undefined,
      ignoreChanges: [],
      providers: [],
      needs: [],
      aliases: [],
    },
    names: new Map([['config', constant(request.config)]]),
    children: new Map(),
  };
  // A program in code is the root component, and the config values are its inputs.
  if (built) frame.names.set('inputs', constant(request.config));
  const expander = { library, needProvider: addProviders(library, frame, program.checker), buildComponent };
  expandContents(expander, program, frame);
  expandBuilt(expander, code, frame, program.blocks.length);
  for (const [position, [name, part]] of [...program.outputs, ...code.outputs].entries())
    addResult(outputId(name), part, { frame }, position);
  for (const [position, extra] of (request.expressions ?? []).entries())
    addExpression(extra, position, frame, program.checker);
  return { compiler, expander, frame };
}
