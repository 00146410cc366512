-- Every number is a whole one, and every time is in microseconds.
-- Lua has only doubles, which hold whole numbers exactly up to 2^53.
local floor, ceil, min, max = math.floor, math.ceil, math.min, math.max
local algorithms = {}

local GRACE = 1000000
local ON_SERVER_TIME = ARGV[3] == "" -- as TTLs are. A caller's clock may drift from them.

-- Lua's own conversion would keep only 14 digits. "%d" is quicker, but 32 bits wide on some machines.
local function text(number)
  return string.format(-2e9 < number and number < 2e9 and "%d" or "%.0f", number)
end

-- The TTL, in milliseconds, of a key that is as good as new after `rest`.
local function ttl(rest)
  return text(ceil((rest + GRACE) / 1000))
end

-- Two or three numbers from a hash: nil for a key that is not there.
local function read(key, ...)
  local values = redis.call("HMGET", key, ...)
  return tonumber(values[1]), tonumber(values[2]), tonumber(values[3])
end

local function write(key, rest, ...)
  redis.call("HSET", key, ...)
  redis.call("PEXPIRE", key, ttl(rest))
end
