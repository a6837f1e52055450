/**
 * What a plugin gets when it imports the package, by the name that it imports: this very copy, whether or not one is
 * installed beside it. The package's entry point fills it in, since nothing below that may import it.
 */
export const pluginImports: Record<string, () => Promise<object>> = {};
