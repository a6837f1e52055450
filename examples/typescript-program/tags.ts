export function tagsFor(project: string, stack: string): Record<string, string> {
  return { project, environment: stack };
}
