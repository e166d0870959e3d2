# Verifies each bundle that a pull request adds under submissions/, and posts its sheet as the job summary.
#
# Copy this to .github/workflows/ in the leaderboard's repository, keep trust.json at that repository's root, and
# set the repository variable TICKPROOF to what npm should install: a git URL with a commit, or a packed file.
name: Verify submission

on:
  pull_request:
    paths: ["submissions/**.zip"]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      # The trust file comes from the base branch, so a submission cannot bring its own.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: operator
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submitted
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install tickproof and ffmpeg
        env:
          TICKPROOF: ${{ vars.TICKPROOF }}
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq ffmpeg
          npm install --prefix tools "$TICKPROOF"
          echo "$PWD/tools/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Verify
        shell: bash
        run: |
          mapfile -d '' bundles < <(git -C submitted diff -z --name-only --no-renames --diff-filter=AM HEAD^ HEAD -- 'submissions/*.zip')
          if [ "${#bundles[@]}" = 0 ]; then exit 0; fi
          status=0
          tickproof verify "${bundles[@]/#/submitted/}" --trust operator/trust.json --json --out sheets > /dev/null || status=$?
          if [ -d sheets ]; then find sheets -name sheet.md -exec cat {} + >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: sheets
          path: sheets
