name: Superstep
description: Finds faults in LangGraph graphs without running them, and annotates the lines.
branding:
  icon: git-merge
  color: blue

inputs:
  paths:
    description: Files and folders, one on each line. The graphs that use them are checked too.
    default: "."
  working-directory:
    description: The folder that the paths start from.
    default: "."
  strict:
    description: With true, a warning or a file that could not be fully checked also fails the step.
    default: "false"
  sarif-file:
    description: Also writes the findings to this file, for code scanning.
    default: ""

runs:
  using: composite
  steps:
    - name: Build Superstep
      shell: bash
      working-directory: ${{ github.action_path }}
      run: test -f dist/cli.js || node scripts/prepare.mjs

    # The inputs come as variables, so that the shell never reads one as code.
    - name: Check the graphs
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PATHS: ${{ inputs.paths }}
        STRICT: ${{ inputs.strict }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        options=(--dependents)
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        options+=(--)
        while read -r path; do
          if [ -n "$path" ]; then options+=("$path"); fi
        done <<< "$PATHS"
        check() { node "$GITHUB_ACTION_PATH/dist/cli.js" check --format "$1" "${options[@]}"; }
        if [ -n "$SARIF_FILE" ]; then check sarif > "$SARIF_FILE" || [ $? = 1 ]; fi
        check github
