name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - name: Build the wheel
        run: python -m pip wheel --no-deps --wheel-dir dist .
      - name: Check that the tag is the version of the wheel and of the extension
        run: |
          test -e "dist/muster_lsp-${GITHUB_REF_NAME#v}-py3-none-any.whl"
          test "v$(jq -r .version vscode-extension/package.json)" = "$GITHUB_REF_NAME"
      - name: Pack the extension
        run: make vsix-all
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md
          dist/*.whl vscode-extension/muster-*.vsix
