/** What is known about whole providers. */

/** `aws` for `hashicorp/aws` on either public registry. Undefined for a provider of anyone else. */
export function officialName(source: string): string | undefined {
  return /^(?:registry\.(?:opentofu\.org|terraform\.io)\/)?(?:hashicorp|opentofu)\/([\w-]+)$/i
    .exec(source)?.[1]
    ?.toLowerCase();
}

/** Providers whose objects exist nowhere but in state. */
export function isStateOnly(source: string): boolean {
  return ['random', 'tls', 'null', 'time'].includes(officialName(source) ?? '');
}
