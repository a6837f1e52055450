/**
 * The modules that a plugin can import without installing Drystone, by name. They are those of the running copy.
 * The package's entry point fills this in, because importing the entry point from here would make a circle.
 */
export const pluginImports: Record<string, () => Promise<object>> = {};
