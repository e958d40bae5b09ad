# Copy to .github/workflows/. It runs a suite as the target branch has it and as the pull request has it, and
# fails on a regression. It expects retrial among the dev dependencies, and a variant named "agent".
name: Retrial gate

on:
  pull_request:
    paths: ["agent/**", "evals/**"]

permissions:
  contents: read

concurrency:
  group: retrial-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 2, persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22, cache: npm }
      - name: Install
        run: |
          npm ci
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          npx --no retrial doctor
      - name: Run before and after
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          git worktree add --detach "$RUNNER_TEMP/before" HEAD^1
          # 1 means that some attempt ended in error. The gate decides whether too many did.
          npx --no retrial run "$RUNNER_TEMP/before/evals/suite.yaml" --id before || [ $? = 1 ]
          npx --no retrial run evals/suite.yaml --id after || [ $? = 1 ]
      - name: Gate
        run: |
          verdict=0
          npx --no retrial compare before:agent after:agent --gate --format md >> "$GITHUB_STEP_SUMMARY" || verdict=$?
          if [ "$verdict" = 4 ]; then
            echo "::warning::Inconclusive: add cases or attempts"
          else
            exit "$verdict"
          fi
      - if: always()
        uses: actions/upload-artifact@v5
        with: { name: retrial-store, path: .retrial/store, include-hidden-files: true }
