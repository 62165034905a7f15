-- Neovim gets a diagnostic and a completion. An error skips the last line, and the caller fails.
local TIMEOUT_MS = 60000

local function word_at(diagnostic)
  local line = diagnostic.lnum
  return vim.api.nvim_buf_get_text(0, line, diagnostic.col, line, diagnostic.end_col, {})[1]
end

local function wait_for_diagnostics(count)
  local arrived = vim.wait(TIMEOUT_MS, function()
    return #vim.diagnostic.get(0) == count
  end)
  assert(arrived, ("expected %d diagnostics: %s"):format(count, vim.inspect(vim.diagnostic.get(0))))
  return vim.diagnostic.get(0)
end

vim.cmd("edit lists/dawn-patrol.json")

local diagnostic = wait_for_diagnostics(1)[1]
assert(diagnostic.source == "muster" and diagnostic.code == "unknown-unit", vim.inspect(diagnostic))
assert(word_at(diagnostic) == '"bog-trol"', word_at(diagnostic))

local answers = vim.lsp.buf_request_sync(0, "textDocument/completion", {
  textDocument = { uri = vim.uri_from_bufnr(0) },
  position = { line = diagnostic.lnum, character = diagnostic.end_col - 1 },
}, TIMEOUT_MS)
assert(answers, "no answer to the completion request")
local client_id, answer = next(answers)
local troll = vim.tbl_filter(function(item)
  return item.label == "bog-troll"
end, answer.result.items or answer.result)[1]
assert(troll, vim.inspect(answer))

local encoding = vim.lsp.get_client_by_id(client_id).offset_encoding
vim.lsp.util.apply_text_edits({ troll.textEdit }, vim.api.nvim_get_current_buf(), encoding)
wait_for_diagnostics(0)

io.stdout:write("Neovim: got the diagnostic, and a completion mended it.\n")
vim.cmd("quitall!")
