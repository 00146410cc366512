-- A sorted set of admitted cost, scored by when it expires. The member "5+2" is a cost of 2 that
-- follows a running total of 5, so any stretch of the set is one subtraction. Requests that expire
-- together share a member, and `expiry(now)` says when one admitted now expires.
local WRAP = 2 ^ 52 -- running totals wrap round, so that a busy key never outgrows a double

local function parse(member)
  local before, cost = string.match(member, "(%d+)%+(%d+)")
  return before + 0, cost + 0 -- quicker than tonumber
end

-- The time by which a cost of `excess` will have expired, counting from the member `oldest`.
local function frees_at(key, oldest, excess)
  local start, freed = parse(oldest)
  if freed >= excess then
    return redis.call("ZSCORE", key, oldest)
  end
  -- Bisect for the first member that frees enough. Each frees at least 1, which bounds the search.
  local low = redis.call("ZRANK", key, oldest)
  local high = min(low + excess, redis.call("ZCARD", key)) - 1
  while low < high do
    local middle = floor((low + high) / 2)
    local before, own = parse(redis.call("ZRANGE", key, text(middle), text(middle))[1])
    if (before + own - start) % WRAP >= excess then
      high = middle
    else
      low = middle + 1
    end
  end
  return redis.call("ZRANGE", key, text(low), text(low), "WITHSCORES")[2]
end

local function ledger(key, now, cost, limit, span, expiry)
  local newest = redis.call("ZRANGE", key, "-1", "-1", "WITHSCORES")
  local last_before, last_cost, last_expires, oldest = 0, 0, nil, nil
  if newest[1] then
    last_expires, last_before, last_cost = newest[2] + 0, parse(newest[1])
    now = max(now, last_expires - span) -- time never runs backward
    oldest = redis.call("ZRANGEBYSCORE", key, now + 1, "+inf", "LIMIT", "0", "1")[1]
  end
  local total = (last_before + last_cost) % WRAP
  local expired = oldest and parse(oldest) or total -- the part of the running total that has left the window
  local used = (total - expired) % WRAP
  local excess = used + cost - limit

  return {
    wait = excess > 0 and cost <= limit and frees_at(key, oldest, excess) - now or 0,
    remaining = limit - used,
    take = function()
      local expires, before, own = expiry(now), total, cost
      if expires == last_expires then
        redis.call("ZREM", key, newest[1])
        before, own = last_before, last_cost + cost
      end
      if expired > 0 then
        redis.call("ZREMRANGEBYSCORE", key, "-inf", now)
      end
      redis.call("ZADD", key, expires, text(before) .. "+" .. text(own))
      redis.call("PEXPIRE", key, ttl(expires - now))
    end,
  }
end
