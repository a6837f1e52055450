import { useSearchParams } from 'wouter';

/** Text that lives in the address's query, such as a filter, so that it survives a reload and can be shared. */
export function useAddressState(name: string): [string, (value: string | null) => void] {
  const [params, setParams] = useSearchParams();
  function set(value: string | null): void {
    const next = new URLSearchParams(location.search);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  }
  return [params.get(name) ?? '', set];
}
