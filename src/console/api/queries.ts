/** Hooks that read and change data. An answer is cached under its path and query. */
import {
  keepPreviousData,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { notify, notifyFailure } from '../shared/notices.js';
import { api, ApiError, type Query } from './client.js';

export const queryClient = new QueryClient({
  defaultOptions: {
    // The browser's idea of being offline is wrong for a server on the same computer.
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && error instanceof ApiError && error.status === 0,
    },
    // What was sent or returned may be a secret, so it is not kept.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
});

interface Page<T> {
  readonly items: T[];
  readonly next?: string;
}

type ReadOptions<T> = Omit<UseQueryOptions<T>, 'queryKey' | 'queryFn'> & { readonly query?: Query };

export function useApi<T>(path: string, { query, ...options }: ReadOptions<T> = {}): UseQueryResult<T> {
  return useQuery({ queryKey: [path, query], queryFn: ({ signal }) => api.get<T>(path, query, signal), ...options });
}

/** All items of a paged list, for lists that are short or are needed whole. */
export function useAll<T>(path: string, { query, ...options }: ReadOptions<T[]> = {}): UseQueryResult<T[]> {
  return useQuery({
    queryKey: [path, query, 'all'],
    async queryFn({ signal }) {
      const items: T[] = [];
      let after: string | undefined;
      do {
        const page = await api.get<Page<T>>(path, { limit: 1000, ...query, after }, signal);
        items.push(...page.items);
        after = page.next;
      } while (after !== undefined);
      return items;
    },
    ...options,
  });
}

/** A list that grows a page at a time, for `Paged`. When the query changes, the old items stay until the new are there. */
export function usePages<T>(
  path: string,
  { query, refetchInterval }: { readonly query?: Query; readonly refetchInterval?: number } = {},
): UseInfiniteQueryResult<T[]> {
  return useInfiniteQuery({
    queryKey: [path, query, 'pages'],
    queryFn: ({ pageParam, signal }) => api.get<Page<T>>(path, { ...query, after: pageParam }, signal),
    initialPageParam: '',
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
    refetchInterval,
  });
}

interface ActionOptions<Result, Input> {
  /** The notice for a success, such as "The token is revoked". */
  readonly done?: string;
  /** The screen shows the error itself, with `Problem`. Otherwise a notice does. */
  readonly inline?: boolean;
  readonly onSuccess?: (result: Result, input: Input) => void;
}

/** A change. Whether or not it succeeds, everything on the screen is read again. */
export function useAction<Result, Input = void>(
  change: (input: Input) => Promise<Result>,
  { done, inline, onSuccess }: ActionOptions<Result, Input> = {},
): UseMutationResult<Result, Error, Input> {
  return useMutation({
    mutationFn: change,
    onSuccess(result, input) {
      if (done) notify(done);
      onSuccess?.(result, input);
    },
    onError: inline ? undefined : notifyFailure,
    onSettled: () => void queryClient.invalidateQueries(),
  });
}
