import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { createContext, use } from 'react';
import type { Me } from '../../server/people/schemas.js';
import { api, signedOut } from './client.js';

export const MeContext = createContext<Me | undefined>(undefined);

/** The person who is signed in, or who was until their session ended. */
export const useMe = (): Me => use(MeContext) as Me;

/** It asks again whenever the window gets the focus, and so notices a sign-in or a sign-out in another tab. */
export function useSession(): UseQueryResult<Me> {
  return useQuery({
    queryKey: ['session'],
    async queryFn() {
      const me = await api.get<Me>('/api/me');
      signedOut.set(false);
      return me;
    },
  });
}

/** Loads the page anew, so that nothing of this person stays in memory. */
export async function signOut(): Promise<void> {
  await api.post('/api/sign-out');
  sessionStorage.clear();
  location.assign('/');
}
