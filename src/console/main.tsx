import '@mantine/core/styles.css';
import './shell/shell.css';
import { MantineProvider } from '@mantine/core';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/queries.js';
import { App } from './shell/app.js';
import { colorVariables, theme } from './shell/theme.js';

const nonce = document.querySelector<HTMLElement>('[nonce]')?.nonce ?? '';
// The library that stops the page from scrolling behind a dialog looks for the nonce under this name.
Object.assign(window, { __webpack_nonce__: nonce });

createRoot(document.getElementById('root') as HTMLElement).render(
  <MantineProvider
    theme={theme}
    cssVariablesResolver={colorVariables}
    defaultColorScheme="auto"
    getStyleNonce={() => nonce}
  >
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </MantineProvider>,
);
