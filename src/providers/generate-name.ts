import { fieldOf, isMapping, keysOf, withFields, type Mapping } from '../core/value.js';
import type { NamingRules } from '../plugin/define-resource.js';
import { GENERATED_NAME, type PlanRequest } from '../plugin/provider-contract.js';

export interface NameParts {
  readonly project: string;
  readonly stack: string;
  readonly address: string;
  readonly mark: string;
}

const ROOMY = 32;

/** Taking one forbidden word out can make another, so this goes on until none is left. */
function withoutForbidden(text: string, forbidden: RegExp | undefined): string {
  if (!forbidden) return text;
  const shorter = text.replace(new RegExp(forbidden.source, `${forbidden.flags.replace(/[gy]/g, '')}g`), '');
  return shorter === text ? text : withoutForbidden(shorter, forbidden);
}

/** Gives `shop-dev-orders-3f9c21ab`. To fit, the longest of project, stack and address is cut first. */
export function generateName({ project, stack, address, mark }: NameParts, rules: NamingRules): string {
  const { maxLength, separator = '-', lowerCase, forbidden } = rules;
  const tidy = (text: string): string =>
    (withoutForbidden(text, forbidden).match(/[A-Za-z\d]+/g) ?? []).join(separator);
  const suffix = mark.slice(-Math.max(1, Math.min(maxLength >= ROOMY ? 8 : 6, maxLength - 1)));
  const room = Math.max(1, maxLength - suffix.length - separator.length);

  const parts = [project, stack, address].map((part) => {
    const unaccented = part.normalize('NFKD').replace(/\p{M}/gu, '');
    return tidy(lowerCase ? unaccented.toLowerCase() : unaccented).slice(0, room);
  });
  const joined = (): string => parts.filter(Boolean).join(separator);
  while (joined().length > room) {
    const longest = parts.reduce((best, part, index) => (part.length > (parts[best]?.length ?? 0) ? index : best), 0);
    parts[longest] = parts[longest]?.slice(0, -1) ?? '';
  }
  const words = tidy(joined());
  const stem = /^[A-Za-z]/.test(words) ? words : tidy(`x${words}`.slice(0, room));
  return stem.length + separator.length + suffix.length > maxLength ? stem + suffix : stem + separator + suffix;
}

export interface Named {
  readonly inputs: Mapping;
  readonly generatedName?: string | undefined;
}

/** For a type whose own rules are not known. Azure takes only letters and digits in many of its names. */
function cautiousRules(type: string, input: string): NamingRules {
  const isAzure = /^(?:azurerm_|Microsoft\.)/i.test(type);
  return { input, lowerCase: true, ...(isAzure ? { maxLength: 24, separator: '' } : { maxLength: 32 }) };
}

/** A name that is left out, or written as `(generated)`, stays what it is, and is generated only for a new object. */
export function fillName(
  known: NamingRules | undefined,
  request: PlanRequest,
  { project, stack }: Pick<NameParts, 'project' | 'stack'>,
): Named {
  const { inputs, prior, address, mark } = request;
  // A Kubernetes object has its name one level down.
  const { metadata } = inputs;
  if (isMapping(metadata) && metadata['name'] === GENERATED_NAME) {
    const before = prior?.inputs['metadata'];
    const inner = {
      ...request,
      inputs: metadata,
      prior: prior && { ...prior, inputs: isMapping(before) ? before : {} },
    };
    const named = fillName(undefined, inner, { project, stack });
    return { ...named, inputs: withFields(inputs, [['metadata', named.inputs]]) };
  }
  const asked = keysOf(inputs).find((name) => inputs[name] === GENERATED_NAME);
  const usual = known && (known.input ?? 'name');
  const input = asked ?? usual ?? '';
  const naming = asked === undefined || asked === usual ? known : cautiousRules(request.type, asked);
  if (!naming || (asked === undefined && fieldOf(inputs, input) !== undefined)) return { inputs };
  const name =
    (prior && fieldOf(prior.inputs, input)) ??
    request.generatedName ??
    generateName({ project, stack, address, mark }, naming);
  return { inputs: withFields(inputs, [[input, name]]), generatedName: typeof name === 'string' ? name : undefined };
}
