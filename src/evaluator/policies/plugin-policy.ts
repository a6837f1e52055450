import type { Address } from '../../core/address.js';
import { conform } from '../../core/conform.js';
import { childDeclaration, typeOf, type Declaration } from '../../core/declaration.js';
import { error, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated, NodeValues } from '../../core/graph.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  isMapping,
  mappingOf,
  reveal,
  secret,
  UNKNOWN,
  type Value,
} from '../../core/value.js';
import { watchedView } from '../../core/watched-view.js';
import { parseTemplate } from '../../expression/index.js';
import { locate, toValue, type Node, type PluginPolicyBlock } from '../../language/index.js';
import { fieldFaults } from '../../plugin/declaration-faults.js';
import { isPolicy, type PolicyContext, type PolicyResource, type Violation } from '../../plugin/define-policy.js';
import { guardCall } from '../../plugin/guard-call.js';
import { pluginDiagnostic, pluginSource } from '../plugin-source.js';
import type { ProviderCatalog } from '../provider-catalog.js';
import type { CompileRequest } from '../request.js';
import { warnOfDeclarations } from '../warn-of-declarations.js';
import { policyFaults } from './policy-faults.js';
import type { PolicyScope } from './policy-scope.js';
import { PASSED, typeMatcher, type Policy, type Subject, type Verdict } from './policy.js';
import { unmatchedTypes } from './unmatched-types.js';

type Check = (context: PolicyContext<never>, view: (subject: Subject) => PolicyResource) => unknown;

/** Nothing has checked what a plugin reports. It may be an `Error`, whose message a spread would lose. */
function violationOf(reported: Partial<Violation> | string | undefined): Violation {
  if (typeof reported === 'string') return { message: reported };
  return { ...reported, message: reported?.message ?? 'it gives no reason' };
}

async function settingsOf(
  block: PluginPolicyBlock,
  declaration: Declaration,
  scope: PolicyScope,
  values: NodeValues,
): Promise<Evaluated<Value>> {
  const diagnostics: Diagnostic[] = [];
  async function evaluate(node: Node, declared: Declaration | undefined): Promise<Value> {
    const child = (item: Node, step: string | number): Promise<Value> =>
      evaluate(item, declared && childDeclaration(declared, step));
    if (node.kind === 'list') return Promise.all(node.items.map(child));
    if (node.kind === 'mapping') {
      const given = await Promise.all(node.merges.map((merge) => evaluate(merge, declared)));
      const merged = given.map(reveal).flat().reverse();
      const own = await Promise.all(
        node.entries.map(async ({ key, value }): Promise<[string, Value]> => [key, await child(value, key)]),
      );
      if (merged.includes(UNKNOWN)) return UNKNOWN;
      const mapping = mappingOf([...merged.filter(isMapping).flatMap(entriesOf), ...own]);
      return containsSecret(given) ? secret(mapping) : mapping;
    }
    if (parseTemplate(node.text).literal === node.text) return toValue(node, declared);
    const want = declared && typeOf(declared) === 'list' ? 'list' : undefined;
    const evaluated = await scope.evaluate(node, values, {}, { want, declaration: declared });
    diagnostics.push(...evaluated.diagnostics);
    return evaluated.value;
  }

  const given = block.config ? await evaluate(block.config, declaration) : {};
  const { value = {}, problems } = conform(given, declaration, `the policy ${block.name}`, { noun: 'setting' });
  // A setting that seems to be missing may be the misplaced key that has been reported.
  for (const problem of problems.filter(({ code }) => !block.broken || code !== 'missing-property')) {
    diagnostics.push(pluginDiagnostic(problem, locate(block.node, ['config', ...(problem.path ?? [])], problem.atKey)));
  }
  return { value, diagnostics };
}

export async function pluginPolicy(
  block: PluginPolicyBlock,
  scope: PolicyScope,
  request: CompileRequest,
  providers: ProviderCatalog,
): Promise<Evaluated<Policy | undefined>> {
  const { plugins, files, program, stack } = request;
  const { name, source, nameSpan: span } = block;
  const answer = await plugins.module(pluginSource(source.text, block.file.path, files.dir));
  if (!answer.ok)
    return { value: undefined, diagnostics: answer.problems.map((problem) => pluginDiagnostic(problem, source.span)) };
  const { file } = answer.value;
  const definition = answer.value.kind === 'code' ? answer.value.value : undefined;
  if (!isPolicy(definition)) {
    const hint = 'Its file must have "export default definePolicy({ ... })", with checkResource or checkPlan.';
    return {
      value: undefined,
      diagnostics: [error('plugin-error', `${source.text} is not a policy`, { hint, span: source.span })],
    };
  }

  const title = `the policy in ${source.text}`;
  const faults = policyFaults(definition).map((fault) =>
    error('plugin-error', `${title} is not valid: ${fault}`, { span: source.span }),
  );
  const declaration = { fields: definition.config ?? {} };
  const slips = warnOfDeclarations(fieldFaults(declaration.fields, 'config'), title, source.span);
  if (faults.length > 0) return { value: undefined, diagnostics: [...faults, ...slips] };

  const settings = new WeakMap<NodeValues, Promise<Evaluated<Value>>>();

  async function run(check: Check, values: NodeValues): Promise<Verdict> {
    const evaluating = settings.get(values) ?? settingsOf(block, declaration, scope, values);
    settings.set(values, evaluating);
    const { value: config, diagnostics } = await evaluating;
    if (hasErrors(diagnostics)) return { ...PASSED, mistakes: diagnostics };
    if (containsUnknown(config)) {
      const hint = 'Use config values and plain variables in it.';
      return {
        ...PASSED,
        mistakes: [
          error('not-known-yet', `the settings of the policy ${name} are not known until apply`, { hint, span }),
        ],
      };
    }

    const violations: Violation[] = [];
    let waitsFor: Address | undefined;
    const report = (violation: Violation | string): void => {
      if (waitsFor === undefined) violations.push(violationOf(violation));
    };
    const view = ({ value, inputs, ...rest }: Subject): PolicyResource => {
      const watcher = { secret() {}, unknown: (): void => void (waitsFor ??= rest.address) };
      const watched = (part: Value): PolicyResource['properties'] =>
        watchedView(part, watcher) as PolicyResource['properties'];
      const unknown = entriesOf(value).flatMap(([key, part]) => (containsUnknown(part) ? key : []));
      return { ...rest, unknown, properties: watched(value), inputs: watched(inputs) };
    };
    const context = { config: reveal(config) as never, project: program.name, stack, report };
    const result = await guardCall(() => check(context, view), { what: `the policy ${name}`, dir: files.dir, file });
    const mistakes =
      result.ok || waitsFor !== undefined ? [] : result.problems.map((problem) => pluginDiagnostic(problem, span));
    return { violations, mistakes, waitsFor };
  }

  const policy: Policy = {
    name,
    span,
    level: block.level ?? definition.level ?? 'block',
    defaultStacks: definition.stacks,
    onDestroy: block.onDestroy ?? definition.onDestroy,
    covers: typeMatcher(definition.types),
    checkResource:
      'checkResource' in definition
        ? (subject, values) =>
            run((context, view) => definition.checkResource?.({ ...context, resource: view(subject) }), values)
        : undefined,
    checkPlan:
      'checkPlan' in definition
        ? (subjects, values) =>
            run((context, view) => definition.checkPlan?.({ ...context, resources: subjects.map(view) }), values)
        : undefined,
  };
  // The standard policies name types of every cloud, and checking those would load each provider on every run.
  const types = source.text.startsWith('std:') ? [] : (definition.types ?? []);
  const unmatched = await unmatchedTypes(
    name,
    types.map((text) => ({ text, span: source.span })),
    providers,
  );
  // With every node unknown, this finds the mistakes in its settings that need no plan.
  const { diagnostics } = await settingsOf(block, declaration, scope, { get: () => UNKNOWN });
  return { value: policy, diagnostics: [...slips, ...unmatched, ...diagnostics] };
}
