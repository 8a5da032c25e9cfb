-- Types a mistake into the open shader, mends it, renames a function, saves, and prints what it was told.

local PATIENCE_MS = 40000

---@param text string
---@return nil
local function type_line(text)
  vim.api.nvim_buf_set_lines(0, 2, 3, true, { text })
end

---@param count integer
---@return table[]
local function await_faults(count)
  assert(vim.wait(PATIENCE_MS, function()
    return #vim.diagnostic.get(0) == count
  end))
  return vim.diagnostic.get(0)
end

---@param client integer
---@param method string
---@param new_name string?
---@return table
local function ask(client, method, new_name)
  local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 2, character = 11 }, newName = new_name }
  return assert(vim.lsp.buf_request_sync(0, method, place, PATIENCE_MS)[client].result)
end

---@return table<string, string>
local function drive()
  local client = vim.lsp.start_client({ name = "grimoire", cmd = { vim.env.GRIMOIRE, "lsp", "--stdio" } })
  vim.lsp.buf_attach_client(0, client)
  type_line("    c.x = gapp(balls[0], p.xyy);")
  local fault = await_faults(1)[1].message
  type_line("    c.x = gap(balls[0], p.xyy);")
  await_faults(0)
  local hover = ask(client, "textDocument/hover").contents.value
  vim.lsp.util.apply_workspace_edit(ask(client, "textDocument/rename", "clearance"), "utf-16")
  vim.cmd("wall")
  return { fault = fault, hover = hover }
end

local has_worked, seen = pcall(drive)
if has_worked then
  io.stdout:write(vim.fn.json_encode(seen))
  vim.cmd("qall!")
else
  io.stderr:write(tostring(seen))
  vim.cmd("cquit")
end
