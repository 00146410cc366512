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

local function admit_or_refuse()
  if ngx.var.ratelimit_asked == "yes" then return end -- an internal redirect comes by again
  ngx.var.ratelimit_asked = "yes"

  local reply, problem = ask_redis(ngx.var.remote_addr)
  if not reply then
    ngx.log(ngx.ERR, "no rate limit decision from Redis: ", problem)
    if limit.allow_on_error then return end
    return ngx.exit(503)
  end
  local admitted, retry_after, delay = reply:match("(%d) %d+ (%d+) (%d+)") -- in microseconds
  if admitted == "0" then
    ngx.header["Retry-After"] = math.ceil(retry_after / 1e6)
    return ngx.exit(429)
  end
  if delay ~= "0" then ngx.sleep(math.ceil(delay / 1e3) / 1e3) end
end
