import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: ['test/support/global-setup.ts'],
    setupFiles: ['kinds/index.ts'],
    maxWorkers: 2,
    // Generous on purpose: these catch hangs. Speed is measured in bench/.
    testTimeout: 240_000,
    hookTimeout: 600_000,
    env: {
      AWS_ACCESS_KEY_ID: 'made-up-key-id',
      AWS_SECRET_ACCESS_KEY: 'made-up-secret-key',
      AWS_REGION: 'us-east-1',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    },
  },
});
