name: pawl
description: Check or prove a pull request, or open one with proved lint fixes.
branding:
  icon: check-circle
  color: green
inputs:
  command:
    description: check annotates findings, prove judges a pull request, and fix opens or updates one.
    default: check
  args:
    description: More arguments for pawl, one a line.
    default: ""
  directory:
    description: The project's folder.
    default: .
  token:
    description: The token with which fix opens its pull request.
    default: ${{ github.token }}
outputs:
  run:
    description: The name of the fix run.
    value: ${{ steps.pawl.outputs.run }}
  fixed:
    description: How many findings it fixed.
    value: ${{ steps.pawl.outputs.fixed }}
  pull-request:
    description: The address of its pull request, if it fixed any.
    value: ${{ steps.pawl.outputs.pull-request }}
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install.sh" key'
    - if: steps.source.outputs.key != ''
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/pawl-bin
        key: pawl-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}
    - shell: bash
      env:
        PAWL_RELEASE: ${{ github.server_url }}/${{ github.action_repository }}/releases/download/${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/action/install.sh" install'
    - id: pawl
      shell: bash
      working-directory: ${{ inputs.directory }}
      # Inputs travel as variables, so that no shell reads them as code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_TOKEN: ${{ inputs.token }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
      run: '"$GITHUB_ACTION_PATH/action/run.sh"'
