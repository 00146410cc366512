-- KEYS: a hash for each window.
-- ARGV: the node, the TTL in milliseconds, then the node's count for each window.
local node, ttl, totals = 'node:' .. ARGV[1], ARGV[2], {}
for i, window in ipairs(KEYS) do
  local count = ARGV[i + 2]
  local increment = count - (redis.call('HGET', window, node) or 0)
  if increment > 0 then  -- a repeated or late push adds nothing
    redis.call('HSET', window, node, count)
    redis.call('HINCRBY', window, 'total', string.format('%.0f', increment))
    redis.call('PEXPIRE', window, ttl)
  end
  totals[i] = redis.call('HGET', window, 'total') or 0
end
return totals
