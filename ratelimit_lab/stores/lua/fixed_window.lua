-- A hash of two values: when the window ends, and the cost admitted in it.
function algorithms.fixed_window(key, now, cost, limit, span, follows_clock)
  local ends, count = read(key, "ends", "count")
  if ends == nil or now >= ends then
    local start = follows_clock == 1 and now - now % span or now
    ends, count = start + span, 0
  end
  now = max(now, ends - span) -- time never runs back into an earlier window

  return {
    wait = count + cost <= limit and 0 or ends - now,
    remaining = limit - count,
    take = function()
      if count > 0 and ON_SERVER_TIME then -- the window is open, so its end and its TTL stand
        redis.call("HSET", key, "count", count + cost)
      else
        write(key, ends - now, "ends", ends, "count", count + cost)
      end
    end,
  }
end
