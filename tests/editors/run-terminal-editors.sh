#!/usr/bin/env bash
# Runs Neovim and Emacs against the muster-lsp on PATH, set up with the very text of docs/editors.md.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints the page's nth block in a language.
code_block() {
    awk -v fence="\`\`\`$1" -v nth="$2" \
        'inside && /^```/ { exit } inside; $0 == fence && ++seen == nth { inside = 1 }' \
        "$here/../../docs/editors.md"
}

has_config=$(nvim --headless --clean -c 'lua io.stdout:write(vim.fn.has("nvim-0.11"))' -c quit)
code_block lua $((has_config ? 1 : 2)) >"$scratch/setup.lua"
code_block elisp 1 >"$scratch/setup.el"
cp -r "$here/project" "$scratch/project"
cd "$scratch/project"
git init --quiet
sed -i 's/"bog-troll"/"bog-trol"/' lists/dawn-patrol.json

export XDG_CACHE_HOME=$scratch/cache XDG_STATE_HOME=$scratch/state
timeout 180 nvim --headless --clean -n -S ../setup.lua -S "$here/neovim.lua" -c cquit </dev/null
timeout 180 emacs --batch -f package-initialize -l ../setup.el -l "$here/emacs.el" </dev/null
