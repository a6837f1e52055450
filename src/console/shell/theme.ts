/** Warm greys and one deep green. Every colour here is readable as text, as a badge and as a button, in both schemes. */
import { createTheme, type CSSVariablesResolver, type MantineColorsTuple } from '@mantine/core';

const shades = (list: string): MantineColorsTuple =>
  list.split(' ').map((hex) => `#${hex}`) as unknown as MantineColorsTuple;

const ACCENTS = {
  brand: shades('eefaf7 d5f2eb abe4d8 7ad0c1 4bb5a6 2c998c 1b8075 0f6b63 10554f 10443f'),
  red: shades('fef3f2 fde4e1 fbcac5 f8a59d f2766b e64d41 d03328 b3261e 92211b 76201b'),
  yellow: shades('fffaeb fdf0c8 fbe08f f7cb5a f0b22e dc9614 b5740c 8c560b 73450f 5e3910'),
  green: shades('f1faf1 dcf3de bae6bf 8dd397 5bb96a 399d4b 2a833b 236d32 1f572b 1b4725'),
  blue: shades('f0f6fe dfebfc c2d9f9 9bc1f4 6ba0ec 4781e0 3068cf 2857b0 24478d 213c70'),
  violet: shades('f7f4fe ede6fc dcd0f9 c5b0f4 a887ec 8f63e0 7b48cf 683ab0 553190 452a73'),
};

export const theme = createTheme({
  colors: {
    ...ACCENTS,
    gray: shades('f8f7f4 f0eeea e7e4df dcd8d2 b9b4ac 948f86 6b665e 57534c 3d3a35 262420'),
    dark: shades('e9e7e3 c9c6c0 aaa69f 87837c 46443f 373531 2a2926 201f1d 171615 100f0e'),
  },
  primaryColor: 'brand',
  primaryShade: 7,
  black: '#262420',
  defaultRadius: 'md',
  cursorType: 'pointer',
  respectReducedMotion: true,
  headings: {
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.65rem' }, h2: { fontSize: '1.15rem' }, h3: { fontSize: '1rem' } },
  },
  components: {
    Anchor: { defaultProps: { underline: 'always' } },
    Badge: { defaultProps: { variant: 'light', radius: 'sm' } },
    Modal: { defaultProps: { centered: true, padding: 'lg', closeButtonProps: { 'aria-label': 'Close' } } },
    PasswordInput: {
      defaultProps: { visibilityToggleButtonProps: { 'aria-label': 'Show what is typed', tabIndex: 0 } },
    },
  },
});

function accentVariables(isDark: boolean): Record<string, string> {
  const entries = Object.entries(ACCENTS).flatMap(([name, shade]) => {
    const tint = (percent: number): string => `color-mix(in srgb, ${shade[5]} ${percent}%, #201f1d)`;
    const values = {
      text: shade[isDark ? 3 : 7],
      outline: shade[isDark ? 3 : 7],
      light: isDark ? tint(20) : shade[1],
      'light-hover': isDark ? tint(28) : shade[2],
      'light-color': shade[isDark ? 2 : 8],
    };
    return Object.entries(values).map(([use, value]) => [`--mantine-color-${name}-${use}`, value]);
  });
  return Object.fromEntries(entries) as Record<string, string>;
}

/** `--page` is the ground on which cards lie, and `--line` is for borders. */
export const colorVariables: CSSVariablesResolver = ({ colors: { gray, dark } }) => ({
  variables: {},
  light: {
    ...accentVariables(false),
    '--page': gray[0],
    '--line': gray[3],
    '--mantine-color-placeholder': gray[6],
    '--mantine-color-error': ACCENTS.red[7],
  },
  dark: {
    ...accentVariables(true),
    '--page': dark[8],
    '--line': dark[4],
    '--mantine-color-placeholder': dark[2],
    '--mantine-color-error': ACCENTS.red[3],
    '--mantine-color-anchor': ACCENTS.brand[3],
    '--mantine-color-gray-light': dark[5],
    '--mantine-color-gray-light-color': dark[0],
  },
});
