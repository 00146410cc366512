-- A sorted set of admitted cost, scored by when it expires. The member "5+2" is a cost of 2 that
-- follows a running total of 5, so any stretch of the set is one subtraction. Requests that expire
-- together share a member, and `expiry(now)` says when one admitted now expires.
local WRAP = 2 ^ 52 -- running totals wrap round, so that a busy key never outgrows a double

local function parse(member)
  local before, cost = string.match(member, "(%d+)%+(%d+)")
  return tonumber(before), tonumber(cost)
end

local function ledger(key, now, cost, limit, span, expiry)
  local newest = redis.call("ZRANGE", key, "-1", "-1", "WITHSCORES")
  local last_before, last_cost, last_expires = 0, 0, tonumber(newest[2])
  if last_expires then
    last_before, last_cost = parse(newest[1])
    now = max(now, last_expires - span) -- time never runs backward
  end
  local total, now_text = (last_before + last_cost) % WRAP, text(now)
  local oldest = redis.call("ZRANGEBYSCORE", key, "(" .. now_text, "+inf", "LIMIT", "0", "1")[1]
  local used = oldest and (total - parse(oldest)) % WRAP or 0

  local wait = 0
  if used + cost > limit and cost <= limit then
    -- Bisect for the first member whose expiry makes room. Each frees at least 1, which bounds the search.
    local low = redis.call("ZRANK", key, oldest)
    local high = min(low + used + cost - limit, redis.call("ZCARD", key)) - 1
    while low < high do
      local middle = floor((low + high) / 2)
      local before, own = parse(redis.call("ZRANGE", key, text(middle), text(middle))[1])
      if (total - before - own) % WRAP + cost <= limit then
        high = middle
      else
        low = middle + 1
      end
    end
    wait = tonumber(redis.call("ZRANGE", key, text(low), text(low), "WITHSCORES")[2]) - now
  end

  return {
    wait = wait,
    remaining = limit - used,
    take = function()
      local expires, before, own = expiry(now), total, cost
      if expires == last_expires then
        redis.call("ZREM", key, newest[1])
        before, own = last_before, last_cost + cost
      end
      redis.call("ZREMRANGEBYSCORE", key, "-inf", now_text)
      redis.call("ZADD", key, expires, text(before) .. "+" .. text(own))
      redis.call("PEXPIRE", key, ttl(expires - now))
    end,
  }
end
