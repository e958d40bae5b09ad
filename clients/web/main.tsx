import { createRoot } from 'react-dom/client';
import { SWRConfig } from 'swr';
import { App } from './app.js';
import { answerPolicy } from './data/answered.js';
import { watchToken } from './data/source.js';

watchToken();
const root = document.getElementById('app');
if (root) {
  createRoot(root).render(
    <SWRConfig value={answerPolicy}>
      <App />
    </SWRConfig>,
  );
}
