-- For wrk: takes a method and a body, and puts a new number in place of UNIQUE in each request's path.
local next_id = os.time() * 100000

function init(args)
  wrk.method = args[1]
  wrk.body = args[2] ~= "" and args[2] or nil
end

function request()
  next_id = next_id + 1
  return wrk.format(nil, (wrk.path:gsub("UNIQUE", string.format("%.0f", next_id))))
end
