import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useLocationProperty } from 'wouter/use-browser-location';
import { api } from '../api/client.js';

/** The code of a one-time link, which is in its fragment, and what the server at `path` says about it. */
export function useLinkCode<T>(path: string): [string, UseQueryResult<T>] {
  const code = useLocationProperty(() => location.hash.slice(1, 200));
  return [code, useQuery({ queryKey: [path, code], queryFn: () => api.post<T>(path, { code }) })];
}
