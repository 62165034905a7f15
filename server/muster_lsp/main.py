from muster_lsp.__main__ import run as run
