/** The providers that components say they need. */
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { entriesOf, isMapping, keysOf, type Value } from '../core/value.js';
import { readComponent, type Component, type Program } from '../language/index.js';
import { isComponent, type ComponentDefinition } from '../plugin/define-component.js';
import { spanOfStack } from '../plugin/guard-call.js';
import { isGitAddress, isPath, providerOfVendorType, schemeOf } from '../plugin/plugin-loader.js';
import { pluginSource, projectPath } from './plugin-source.js';
import type { BuiltProgram, CompileRequest, ProviderNeed } from './request.js';
import { looksLikeTerraformType } from './terraform-providers.js';

export type { ProviderNeed } from './request.js';

/** One spelling for the ways to write a source. Both public registries list the same Terraform providers. */
export function sourceKey(source: string): string {
  if (!schemeOf(source).downloaded) return source;
  return source.toLowerCase().replace(/:registry\.(?:opentofu\.org|terraform\.io)\//, ':');
}

/** Only a provider that can be installed on demand, or that is built in, can come with a component. */
export function refusalOfNeed(
  { name, source, span }: ProviderNeed,
  builtIn: readonly string[],
): Diagnostic | undefined {
  if (schemeOf(source).downloaded || builtIn.includes(source)) return undefined;
  const hint =
    `Give it a source such as terraform:hashicorp/${name}. ` +
    'A provider from a file or an npm package is declared in the program.';
  const message = `a component can bring a Terraform provider or a built-in one, and ${source} is neither`;
  return error('unknown-provider', message, { hint, span });
}

export function needsOfYaml({ providers }: Component): ProviderNeed[] {
  return Array.from(providers.values(), ({ name, nameSpan, source, version }) => ({
    name,
    source: source?.text ?? name,
    version: version?.text,
    span: (version ?? source)?.span ?? nameSpan,
  }));
}

/** Undefined if `providers` has the wrong shape. `span` is where the component is used. */
export function needsOfCode(definition: ComponentDefinition, span: SourceSpan | undefined): ProviderNeed[] | undefined {
  const providers = (definition.providers ?? {}) as Value;
  if (!isMapping(providers)) return undefined;
  const needs: ProviderNeed[] = [];
  for (const [name, block] of entriesOf(providers)) {
    if (!isMapping(block) || keysOf(block).some((key) => key !== 'source' && key !== 'version')) return undefined;
    const { source = name, version } = block;
    if (typeof source !== 'string' || (version !== undefined && typeof version !== 'string')) return undefined;
    needs.push({ name, source, version, span });
  }
  return needs;
}

const mayBeComponent = (type: string): boolean =>
  isPath(type) ||
  isGitAddress(type) ||
  type.startsWith('std:') ||
  (!type.includes(':') && !looksLikeTerraformType(type) && !providerOfVendorType(type));

/** A type as a resource gives it. `from` is the file that a path starts at. */
interface UsedType {
  readonly text: string;
  readonly from: string;
  readonly locate: () => SourceSpan | undefined;
}

function typesInYaml({ resources }: Program | Component): UsedType[] {
  return [...resources.values()].flatMap(({ type, file }) =>
    type ? { text: type.text, from: file.path, locate: () => type.span } : [],
  );
}

function typesInCode({ children, guard: { dir, file } }: BuiltProgram): UsedType[] {
  const from = projectPath(dir, file);
  return children.flatMap(({ kind, type, site }) =>
    kind === 'resource' ? { text: type, from, locate: () => spanOfStack(site.stack, dir, file) } : [],
  );
}

/**
 * What the program's components need, and the components inside those. A provider has one version for a project, so
 * this is found before any is loaded. It reports nothing, and cannot see the components that a `build` function adds.
 */
export async function gatherNeeds(
  program: Program,
  { files, plugins, built }: Pick<CompileRequest, 'files' | 'plugins' | 'built'>,
): Promise<ProviderNeed[]> {
  const needs: ProviderNeed[] = [];
  const seen = new Set<string>();
  const bodies = [typesInYaml(program), built ? typesInCode(built) : []];
  for (const body of bodies) {
    for (const { text, from, locate } of body) {
      if (!mayBeComponent(text)) continue;
      const source = pluginSource(text, from, files.dir);
      if (seen.has(source)) continue;
      seen.add(source);
      const isYamlFile = isPath(source) && /\.ya?ml$/i.test(source);
      const loaded = isYamlFile ? undefined : await plugins.module(source);
      if (loaded && !loaded.ok) continue;
      if (loaded?.value.kind === 'code') {
        const { value } = loaded.value;
        if (isComponent(value)) needs.push(...(needsOfCode(value, locate()) ?? []));
        continue;
      }
      const { value: component } = readComponent(files, projectPath(files.dir, loaded?.value.file ?? source));
      needs.push(...needsOfYaml(component));
      bodies.push(typesInYaml(component));
    }
  }
  return needs.filter(({ source }) => schemeOf(source).downloaded);
}

/** The versions of a source that the program and its components ask for. All its instances share one binary. */
export function wishesFor(
  source: string,
  program: Program,
  needs: readonly ProviderNeed[],
): { readonly constraint: string | undefined; readonly spans: readonly SourceSpan[] } {
  const declared = Array.from(program.providers.values(), ({ source: written, version }) => ({
    source: written?.text ?? '',
    version: version?.text,
    span: version?.span,
  }));
  const wishes = [...declared, ...needs].filter((one) => one.version && sourceKey(one.source) === sourceKey(source));
  return {
    constraint: [...new Set(wishes.map(({ version }) => version))].join(', ') || undefined,
    spans: wishes.flatMap(({ span }) => span ?? []),
  };
}
