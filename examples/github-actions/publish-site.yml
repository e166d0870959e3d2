# Publishes the leaderboard to GitHub Pages on each push to main.
#
# Copy this to .github/workflows/ in the leaderboard's repository, and choose "GitHub Actions" under Settings > Pages.
# Commit the sheets that you sealed under sheets/, their bundles under submissions/, and trust.json at the root.
# No key is needed here. Set the repository variables TICKPROOF and RUBRIC as for verify-submission.yml.
# A bundle and a rubric show held-out games, so with any of those the repository must be private.
name: Publish site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Install tickproof and ffmpeg
        env:
          TICKPROOF: ${{ vars.TICKPROOF }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq ffmpeg
          npm install --prefix "$RUNNER_TEMP/tools" "$TICKPROOF"
          echo "$RUNNER_TEMP/tools/node_modules/.bin" >> "$GITHUB_PATH"
      # With the last site in place, only new evidence is replayed.
      - uses: actions/cache@v6
        with:
          path: site
          key: site-${{ github.run_id }}
          restore-keys: site-
      - name: Publish
        env:
          RUBRIC: ${{ vars.RUBRIC }}
        run: tickproof report sheets --trust trust.json --site site --evidence submissions --rubric "$RUBRIC"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
