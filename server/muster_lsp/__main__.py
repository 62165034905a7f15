from muster_lsp.main import run

run()
