import { createRoot } from 'react-dom/client';
import { SWRConfig } from 'swr';
import { App } from './app.js';
import { answerPolicy } from './data/answered.js';
import { takeTokenFromAddress } from './data/source.js';

takeTokenFromAddress();
const root = document.getElementById('app');
if (root) {
  createRoot(root).render(
    <SWRConfig value={answerPolicy}>
      <App />
    </SWRConfig>,
  );
}
