import { defineProvider, defineResource, ProviderError } from 'drystone';

type Call = { config: { url: string }; signal: AbortSignal };
type Link = { target: string; mark: string; shortUrl: string };

/** Gives undefined if the service says that there is no such link. */
async function send({ config, signal }: Call, method: string, slug: string, link?: object) {
  const url = `${config.url}/links/${encodeURIComponent(slug)}`;
  // After a write with no clear answer, nobody knows whether it took effect.
  const uncertain = method !== 'GET';
  const response = await fetch(url, { method, signal, ...(link && { body: JSON.stringify(link) }) }).catch((cause) => {
    throw new ProviderError(`${config.url} does not answer`, { hint: 'Is the service running?', uncertain, cause });
  });
  if (response.ok) return (await response.json()) as Link;
  if (response.status === 404) return undefined;
  if (response.status === 409) {
    throw new ProviderError(`the link ${slug} is taken`, { code: 'already-exists', path: ['slug'] });
  }
  throw new ProviderError(`the service answered ${response.status}`, {
    uncertain: uncertain && response.status >= 500,
  });
}

function describe(slug: string, link: Link | undefined) {
  return link && { id: slug, inputs: { slug, target: link.target }, outputs: { shortUrl: link.shortUrl } };
}

function refuse(message: string): never {
  throw new ProviderError(message);
}

export default defineProvider({
  config: { url: { type: 'string', description: 'Where the service is.' } },
  resources: {
    Link: defineResource({
      description: 'A short link.',
      inputs: {
        slug: { type: 'string', pattern: '^[a-z0-9-]+$', replaces: true, description: 'Its short name.' },
        target: { type: 'string', description: 'Where it leads.' },
      },
      outputs: { shortUrl: { type: 'string', stable: true } },
      claim: ({ inputs }) => inputs.slug,

      async create(call) {
        const { slug, target } = call.inputs;
        // A link with our mark is from an earlier try, so it is ours to finish.
        const method = (await send(call, 'GET', slug))?.mark === call.mark ? 'PUT' : 'POST';
        const link = await send(call, method, slug, { target, mark: call.mark });
        return describe(slug, link) ?? refuse(`${call.config.url} is not the link service`);
      },
      read: async (call) => describe(call.id, await send(call, 'GET', call.id)),
      async update(call) {
        const link = await send(call, 'PUT', call.id, { target: call.inputs.target });
        return describe(call.id, link) ?? refuse(`the link ${call.id} is gone`);
      },
      async delete(call) {
        await send(call, 'DELETE', call.id);
      },
      import: async (call) => describe(call.id, await send(call, 'GET', call.id)),
      async find(call) {
        const link = await send(call, 'GET', call.inputs.slug);
        return link?.mark === call.mark ? describe(call.inputs.slug, link) : undefined;
      },
    }),
  },
});
