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
