/**
 * A view of `target` with some members replaced. Unlike a copy, it keeps methods and private fields working. It lists
 * the target's own members too, so that it can be spread.
 */
export function overriding<T extends object>(target: T, members: Partial<T>): T {
  return new Proxy({ ...target, ...members } as T, {
    get(_, name) {
      if (Object.hasOwn(members, name)) return Reflect.get(members, name);
      const member: unknown = Reflect.get(target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
