VENV := $(abspath ../.venv)
BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json
EDITORS := ../tests/editors

# Runs a command with no network but the loopback.
OFFLINE := unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' -

.PHONY: wheels vsix vsix-all vsix-windows lint editors bench test-editors test-terminal-editors screenshots

$(INSTALLED): package-lock.json
	@node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)' || \
		{ echo "The extension needs Node.js 20 or later, with npm." >&2; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

vsix: $(INSTALLED)
	npm run --silent vsix

vsix-all: $(INSTALLED)
	npm run --silent vsix all

vsix-windows: $(INSTALLED)
	npm run --silent vsix win32-x64

# Needs an earlier `make vsix`, which installs uv.
wheels:
	build/tools/bin/uv pip compile ../pyproject.toml --quiet --upgrade --universal --python-version 3.11 \
		--only-binary :all: --generate-hashes --no-annotate --output-file scripts/wheels.txt \
		--custom-compile-command "make -C vscode-extension wheels"

lint: $(INSTALLED)
	$(BIN)/tsc
	$(BIN)/eslint src test playwright.config.ts
	$(BIN)/prettier --log-level warn --print-width 100 --check src test scripts language/*.json *.ts *.mjs

editors: $(INSTALLED)
	$(EDITORS)/install-editors.sh .code-server

test-editors: vsix test-terminal-editors
	$(OFFLINE) $(BIN)/playwright test --project unit --project vscode

test-terminal-editors: editors
	PATH="$(VENV)/bin:$$PATH" $(EDITORS)/run-terminal-editors.sh

bench: vsix editors
	$(BIN)/playwright test --project bench

screenshots: vsix editors
	SCREENSHOTS=../docs/images $(BIN)/playwright test --grep @screenshot
