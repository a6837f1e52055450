import type { NamingRules } from '../plugin/define-resource.js';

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
