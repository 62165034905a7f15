#!/usr/bin/env bash
# Installs, on Debian, whatever the real-editor tests lack. code-server goes into the folder given.
set -euo pipefail

readonly CODE_SERVER_VERSION=4.100.3
readonly destination=$1

source "$(dirname "$0")/debian.sh"

readonly vscode=$destination/node_modules/code-server/lib/vscode
node_prefix=$(node -p 'path.resolve(process.execPath, "../..")')
[[ ! -e $node_prefix/include/node/node.h ]] || export npm_config_nodedir=$node_prefix
export npm_config_audit=false npm_config_fund=false npm_config_loglevel=error

# Its own install script downloads binaries, so only the native modules it needs are built.
install_code_server() {
    local stamp="$destination/installed-$CODE_SERVER_VERSION-$(node -p 'process.versions.modules')"
    [[ ! -e $stamp ]] || return 0

    mkdir -p "$destination"
    (
        cd "$destination"
        rm -rf node_modules package-lock.json installed-*
        echo '{"private": true}' >package.json
        npm install --save-exact --ignore-scripts "code-server@$CODE_SERVER_VERSION"
        npm_config_build_from_source=true npm rebuild argon2
    )
    (
        cd "$vscode"
        npm install --omit=dev --ignore-scripts
        npm rebuild @vscode/spdlog native-watchdog
        mkdir -p node_modules/@vscode/ripgrep/bin
        ln -sf "$(command -v rg)" node_modules/@vscode/ripgrep/bin/rg
    )
    touch "$stamp"
}

build_terminal() {
    [[ -e $vscode/node_modules/node-pty/build/Release/pty.node ]] ||
        (cd "$vscode" && npm explore node-pty -- node-gyp rebuild --silent)
}

install_debian_packages chromium ripgrep fonts-dejavu-core neovim emacs-nox elpa-eglot \
    g++ git iproute2 make python3
install_code_server
build_terminal
