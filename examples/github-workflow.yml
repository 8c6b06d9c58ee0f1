# Copy to .github/workflows/journeys.yml in a project that has Throughline among its dependencies.
name: Journeys
on: [pull_request]
permissions:
  contents: read
jobs:
  journeys:
    runs-on: ubuntu-latest # it comes with Chrome and its driver
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      # Earlier runs give a failure its history, and the performance observer its baselines.
      - uses: actions/cache@v4
        with:
          path: .throughline/throughline.db
          key: throughline-${{ github.run_id }}
          restore-keys: throughline-
      - run: npx --no throughline run --build "$GITHUB_SHA" --reporter junit,markdown,html --out report
        env:
          SHOP_PASSWORD: ${{ secrets.SHOP_PASSWORD }}
      - if: ${{ !cancelled() && hashFiles('report/summary.md') }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: { name: throughline-report, path: report }
