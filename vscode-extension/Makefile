VENV := $(abspath ../.venv)
BIN := node_modules/.bin
INSTALLED := node_modules/.package-lock.json
EDITORS := ../tests/editors

.PHONY: vsix lint editors test-editors test-terminal-editors screenshots

$(INSTALLED): package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

vsix: $(INSTALLED)
	rm -rf bundled
	$(VENV)/bin/python -m pip wheel --quiet --no-deps --wheel-dir bundled ..
	$(BIN)/esbuild src/extension.ts --bundle --minify --keep-names --platform=node --target=node20 \
		--external:vscode --outfile=dist/extension.js --log-level=warning
	$(BIN)/vsce package --no-dependencies --allow-missing-repository --skip-license --out muster.vsix

lint: $(INSTALLED)
	$(BIN)/tsc
	$(BIN)/eslint src test playwright.config.ts
	$(BIN)/prettier --log-level warn --print-width 100 --check src test *.ts *.mjs

editors:
	$(EDITORS)/install-editors.sh .code-server

test-editors: vsix test-terminal-editors
	$(BIN)/playwright test

test-terminal-editors: editors
	PATH="$(VENV)/bin:$$PATH" $(EDITORS)/run-terminal-editors.sh

screenshots: vsix editors
	SCREENSHOTS=../docs/images $(BIN)/playwright test --grep @screenshot
