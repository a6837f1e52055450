import type { PluginLoader } from '../../plugin/plugin-loader.js';
import type { Answer, Provider } from '../../plugin/provider-contract.js';
import { overriding } from './overriding.js';

export function mapAnswer<T, U>(answer: Answer<T>, map: (value: T) => U): Answer<U> {
  return answer.ok ? { ok: true, value: map(answer.value) } : answer;
}

/** A loader that passes each provider through `wrap`, once. */
export function wrapProviders(
  loader: PluginLoader,
  wrap: (provider: Provider, source: string) => Provider,
): PluginLoader {
  const wrapped = new Map<string, Promise<Answer<Provider>>>();
  return overriding(loader, {
    provider(source, version) {
      const answer =
        wrapped.get(source) ??
        loader.provider(source, version).then((loaded) => mapAnswer(loaded, (one) => wrap(one, source)));
      wrapped.set(source, answer);
      return answer;
    },
  });
}
