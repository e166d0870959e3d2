# Verifies each bundle that a pull request adds under submissions/, and posts its sheet as the job summary.
#
# Copy this to .github/workflows/ in the leaderboard's repository, keep trust.json at that repository's root, and
# set the repository variable TICKPROOF to what npm should install: a git URL with a commit, or a packed file.
# Set RUBRIC to the leaderboard's rubric: a built-in one's name, or a file's path from the repository's root.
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
      # The trust file and the rubric come from the base branch, so a submission cannot bring its own.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: operator
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: submitted
          fetch-depth: 2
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
          npm install --prefix tools "$TICKPROOF"
          echo "$PWD/tools/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Verify
        shell: bash
        env:
          RUBRIC: ${{ vars.RUBRIC }}
        run: |
          mapfile -d '' bundles < <(git -C submitted diff -z --name-only --no-renames --diff-filter=AM HEAD^ HEAD -- 'submissions/*.zip')
          if [ "${#bundles[@]}" = 0 ]; then exit 0; fi
          if [ -f "operator/$RUBRIC" ]; then RUBRIC="operator/$RUBRIC"; fi
          status=0
          tickproof verify "${bundles[@]/#/submitted/}" --rubric "$RUBRIC" --trust operator/trust.json --json --out sheets > /dev/null || status=$?
          if [ -d sheets ]; then find sheets -name sheet.md -exec cat {} + >> "$GITHUB_STEP_SUMMARY"; fi
          exit "$status"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: sheets
          path: sheets
