import { valueAt } from '../../../core/path.js';
import type { Value } from '../../../core/value.js';

function manifestId(view: Value): string | undefined {
  const parts = [['apiVersion'], ['kind'], ['metadata', 'namespace'], ['metadata', 'name']].flatMap((path) => {
    const part = valueAt(view, ['object', ...path]);
    return typeof part === 'string' ? `${path.at(-1)}=${part}` : [];
  });
  return parts.join(',') || undefined;
}

/**
 * An object's id, which is mostly what `import` takes. Objects with different parents may have the same one. On AWS
 * it names the region if that is not the provider's.
 */
export function idOf(type: string, view: Value, providerRegion: Value | undefined): string | undefined {
  const text = (name: string): string | undefined => {
    const part = valueAt(view, [name]);
    return (typeof part === 'string' || typeof part === 'number' ? String(part) : '') || undefined;
  };
  if (type === 'kubernetes_manifest') return manifestId(view);
  const [id, region] = [text('id') ?? text('arn'), text('region')];
  const elsewhere = type.startsWith('aws_') && region && providerRegion && region !== providerRegion;
  return id && elsewhere && !id.startsWith('arn:') ? `${id}@${region}` : id;
}
