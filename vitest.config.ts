import { defineConfig } from 'vitest/config';

const unit = 'test/**/*.unit.test.ts';

export default defineConfig({
  test: {
    setupFiles: ['test/support/register-kinds.ts'],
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
      METADATA_SERVER_DETECTION: 'none',
    },
    projects: [
      // These need no server, build or download. They share one load of the source, which is most of their time.
      { extends: true, test: { name: 'unit', include: [unit], isolate: false } },
      {
        extends: true,
        test: {
          name: 'integration',
          include: ['test/**/*.test.ts'],
          exclude: [unit],
          globalSetup: ['test/support/global-setup.ts'],
        },
      },
    ],
  },
});
