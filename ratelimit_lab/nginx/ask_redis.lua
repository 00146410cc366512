-- `limit` holds the script, its keys and arguments, and where Redis is.
local function ask_redis(client)
  local redis = require("nginx.redis"):new() -- OpenResty calls it "resty.redis"
  redis:set_timeout(limit.timeout)
  local ok, problem = redis:connect(unpack(limit.address))
  if not ok then return nil, problem end
  if redis:get_reused_times() == 0 then
    for _, command in ipairs(limit.greeting) do -- AUTH and SELECT, if the URL asks for them
      ok, problem = redis[command[1]](redis, unpack(command, 2))
      if not ok then return nil, problem end
    end
  end

  local words = { #limit.keys }
  for _, parts in ipairs(limit.keys) do table.insert(words, table.concat(parts, client)) end
  for _, argument in ipairs(limit.arguments) do table.insert(words, argument) end
  local reply, failure = redis:evalsha(limit.sha, unpack(words))
  if not reply and failure:find("NOSCRIPT") then -- the only retry: nothing has been charged
    reply, failure = redis:eval(limit.script, unpack(words))
  end
  if reply then redis:set_keepalive() end
  return reply, failure
end
