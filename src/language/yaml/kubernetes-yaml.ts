/** Reads files as Kubernetes' own tools do. Those follow YAML 1.1, in which `0644` is octal and `yes` is true. */
import { isMap, isScalar, LineCounter, parseAllDocuments, visit, type Tags } from 'yaml';
import { messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import type { Json } from '../../core/value.js';

export interface KubernetesYaml {
  /** Those that are not empty. They count only if there is no mistake. */
  readonly documents: readonly { readonly value: Json; readonly line: number }[];
  /** It quotes no value. */
  readonly mistake?: { readonly message: string; readonly line: number };
}

/** Dates and times such as `12:30` stay text. */
const withoutTimes = (tags: Tags): Tags =>
  tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith(':timestamp')));

export function readKubernetesYaml(bytes: Uint8Array): KubernetesYaml {
  const { text, damagedAt } = decodeText(bytes);
  const refuse = (message: string, line: number): KubernetesYaml => ({ documents: [], mistake: { message, line } });
  if (damagedAt !== undefined)
    return refuse('it is not valid UTF-8', text.slice(0, damagedAt).split(/\r\n?|\n/).length);

  const lineCounter = new LineCounter();
  const options = { version: '1.1', customTags: withoutTimes, prettyErrors: false, lineCounter } as const;
  const documents = [];
  for (const document of parseAllDocuments(text.replace(/\r\n?/g, '\n'), options)) {
    const [error] = document.errors;
    if (error) return refuse(error.code.toLowerCase().replaceAll('_', ' '), lineCounter.linePos(error.pos[0]).line);
    const { line } = lineCounter.linePos(document.contents?.range[0] ?? 0);
    let mistake: KubernetesYaml | undefined;
    visit(document, {
      Pair(_index, { key }) {
        if (isMap(key))
          mistake ??= refuse('it has a template, in {{ }}', lineCounter.linePos(key.range?.[0] ?? 0).line);
        else if (isScalar(key) && typeof key.value === 'boolean') key.value = key.source;
      },
    });
    if (mistake) return mistake;
    try {
      const value = document.toJS() as Json;
      if (value !== null) documents.push({ value, line });
    } catch (thrown) {
      return refuse(messageOf(thrown).replace(/:.*/s, '').toLowerCase(), line);
    }
  }
  return { documents };
}
