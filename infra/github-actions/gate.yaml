# Copy to .github/workflows/. The main branch runs the suite once and stores it as the baseline. A pull request runs
# only its own side, stops once the gate is decided, and keeps one comment up to date.
# It expects retrial among the dev dependencies, and a variant named "agent".
name: Retrial gate

on:
  push:
    branches: [main]
    paths: ["agent/**", "evals/**"]
  pull_request:
    paths: ["agent/**", "evals/**"]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: retrial-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    # A fork's pull request gets no secrets.
    if: github.event_name == 'push' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    env:
      # A pull request is checked out as a merge, whose first parent is the target branch.
      BASE: ${{ github.event_name == 'push' && 'HEAD' || 'HEAD^1' }}
    steps:
      - uses: actions/checkout@v5
        # The whole history, since cases from `retrial import git` start at old commits.
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22, cache: npm }
      - name: Install
        run: |
          npm ci
          sudo apt-get update
          sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          npx --no retrial doctor
      - name: Name the baseline by what it is made from
        id: baseline
        run: |
          echo "key=retrial-$(git ls-tree "$BASE" agent evals | sha256sum | cut -c1-32)" >> "$GITHUB_OUTPUT"
      # Any pull request's workflow can read this cache, a fork's too, and it holds the cases and the traces.
      # So do not use it for a public repository whose cases or traces are secret.
      - uses: actions/cache/restore@v4
        id: stored
        with: { path: .retrial/store, key: "${{ steps.baseline.outputs.key }}" }
      - name: Run the baseline
        if: steps.stored.outputs.cache-hit != 'true'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          git worktree add --detach "$RUNNER_TEMP/before" "$BASE"
          # 1 means that some attempt ended in error. A baseline is kept, so those get one more try.
          npx --no retrial run "$RUNNER_TEMP/before/evals/suite.yaml" --id before || npx --no retrial resume before
      - uses: actions/cache/save@v4
        if: steps.stored.outputs.cache-hit != 'true'
        with: { path: .retrial/store, key: "${{ steps.baseline.outputs.key }}" }
      - name: Run the pull request
        if: github.event_name == 'pull_request'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          # The next step reports a regression (3), an inconclusive gate (4) and attempts that are missing (1).
          npx --no retrial run evals/suite.yaml --id after --until-decided before:agent || [ $? != 2 ]
      - name: Gate
        if: github.event_name == 'pull_request'
        env:
          GH_TOKEN: ${{ github.token }}
          PULL: ${{ github.event.pull_request.number }}
          # The URL of a `retrial serve` on the same store, if there is one. The comment then links to traces.
          DASHBOARD: ${{ vars.RETRIAL_DASHBOARD }}
        run: |
          marker='<!-- retrial-gate -->'
          comment="$RUNNER_TEMP/comment.md"
          verdict=0
          npx --no retrial compare before:agent after:agent --gate --format md ${DASHBOARD:+--dashboard "$DASHBOARD"} > "$comment" || verdict=$?
          case "$verdict" in 0 | 3 | 4) ;; *) exit "$verdict" ;; esac
          printf '\n[The store with every trace](%s) unpacks into .retrial/store.\n\n%s\n' \
            "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID#artifacts" "$marker" >> "$comment"
          cat "$comment" >> "$GITHUB_STEP_SUMMARY"
          issues="repos/$GITHUB_REPOSITORY/issues"
          own=$(gh api "$issues/$PULL/comments" --paginate \
            --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | contains(\"$marker\"))) | .id" | tail -n 1)
          if [ -n "$own" ]; then
            gh api "$issues/comments/$own" --method PATCH --field "body=@$comment" --silent
          else
            gh api "$issues/$PULL/comments" --method POST --field "body=@$comment" --silent
          fi
          if [ "$verdict" = 4 ]; then
            echo "::warning::Inconclusive: the comment says what would settle it"
          else
            exit "$verdict"
          fi
      - if: always()
        uses: actions/upload-artifact@v5
        with: { name: retrial-store, path: .retrial/store, include-hidden-files: true }
