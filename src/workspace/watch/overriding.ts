/** A view of `target` with some members replaced. Unlike a copy, it keeps methods and private fields working. */
export function overriding<T extends object>(target: T, members: Partial<T>): T {
  return new Proxy(members as T, {
    get(_, name) {
      if (Object.hasOwn(members, name)) return Reflect.get(members, name);
      const member: unknown = Reflect.get(target, name);
      return typeof member === 'function' ? member.bind(target) : member;
    },
  });
}
