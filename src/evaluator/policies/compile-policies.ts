import { error, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated, NodeId } from '../../core/graph.js';
import { parseTemplate, type Shape } from '../../expression/index.js';
import type { RulePolicyBlock } from '../../language/index.js';
import { loadFunctions } from '../host-functions.js';
import { ProviderCatalog } from '../provider-catalog.js';
import type { CompileRequest } from '../request.js';
import { Compiler } from '../compiler.js';
import { TypeCatalog } from '../type-catalog.js';
import { pluginPolicy } from './plugin-policy.js';
import { expressionsOf, PolicyScope } from './policy-scope.js';
import { appliesToStack } from './policy-stacks.js';
import type { Policy } from './policy.js';
import { CHANGE_SHAPE, checkConditions, checkDeletes, checkSubject, rulePolicy } from './rule-policy.js';
import { unmatchedTypes } from './unmatched-types.js';

/** The program's own names that policies use. The graph has to offer each as a value. */
export function namesInPolicies({ program, built }: CompileRequest): string[] {
  const { policies, variables, lookups, resources } = program;
  const fromCode = new Set(built?.children.map(({ name }) => name));
  const references = [...policies.values()]
    .flatMap(expressionsOf)
    .flatMap(({ text }) => parseTemplate(text).references);
  const names = new Set(references.map(({ name }) => name));
  return [...names].filter((name) => [variables, lookups, resources, fromCode].some((known) => known.has(name)));
}

/** The fields of all the types that a rule names. A misspelt type would match nothing in silence, so it is an error. */
async function shapeOfTypes(
  { types, file }: RulePolicyBlock,
  catalog: TypeCatalog,
  report: (diagnostic: Diagnostic) => void,
): Promise<Shape> {
  const shapes: Shape[] = [];
  for (const { text, span } of types ?? []) {
    const type = text.includes('*')
      ? undefined
      : await catalog.resolve({ kind: 'resource', text, file: file.path, span: () => span, report });
    if (type?.kind === 'yaml' || type?.kind === 'code') {
      report(
        error('unknown-type', `${text} is a component, and policies see only resources`, {
          hint: 'Name the types that it makes.',
          span,
        }),
      );
    }
    shapes.push(type?.shape ?? {});
  }
  if (shapes.length < 2 || shapes.some(({ fields }) => !fields)) return shapes.length === 1 ? (shapes[0] ?? {}) : {};
  return {
    title: 'these types',
    fields: Object.fromEntries(shapes.flatMap(({ fields = {} }) => Object.keys(fields).map((name) => [name, {}]))),
  };
}

/**
 * Checks every policy, and gives those that apply to the stack. `nodes` has a value node for each of `namesInPolicies`.
 * An `imposed` policy is for many programs, so it may name types that this one's providers do not have.
 */
export async function compilePolicies(
  request: CompileRequest,
  nodes: ReadonlyMap<string, NodeId>,
  { imposed = false } = {},
): Promise<Evaluated<Policy[]>> {
  const policies: Policy[] = [];
  const diagnostics: Diagnostic[] = [];
  if (request.program.policies.size === 0) return { value: policies, diagnostics };

  // This compiler's diagnostics are dropped: compiling the program has already reported the same ones.
  const compiler = new Compiler(request);
  const providers = new ProviderCatalog(compiler);
  await providers.loadDeclared();
  const types = new TypeCatalog(compiler, providers);
  const { all: functions } = await loadFunctions(compiler);

  for (const block of request.program.policies.values()) {
    const found: Diagnostic[] = [];
    let resource: Shape | undefined;
    if (block.kind === 'rule') resource = imposed ? {} : await shapeOfTypes(block, types, (one) => found.push(one));
    const scope = new PolicyScope(request, nodes, functions, resource && { resource, change: CHANGE_SHAPE });
    found.push(...expressionsOf(block).flatMap((node) => scope.check(node)));

    let policy: Policy | undefined;
    if (block.kind === 'rule') {
      // A resource may have a type of Cloud Control that is not shipped, so a misspelt one has not been reported yet.
      const patterns = block.types?.filter(({ text }) => !imposed && /\*|::/.test(text)) ?? [];
      found.push(
        ...checkConditions(block),
        ...checkDeletes(block),
        ...checkSubject(block, request.program),
        ...(await unmatchedTypes(block.name, patterns, providers)),
      );
      policy = rulePolicy(block, scope);
    } else if (!hasErrors(found)) {
      const loaded = await pluginPolicy(block, scope, request, providers);
      found.push(...loaded.diagnostics);
      policy = loaded.value;
    }
    const applies = appliesToStack(block, policy?.defaultStacks, request);
    diagnostics.push(...found, ...applies.diagnostics);
    if (policy && applies.value) policies.push(policy);
  }
  return { value: policies, diagnostics };
}
