-- One string: the time until which the key has booked the schedule. That time in ticks is too big
-- for a double, so it is written as a sum, "microseconds+ticks", counted from the latest booking.
function algorithms.gcra(key, now, cost, ticks_per_microsecond, interval, horizon)
  local time, ticks = string.match(redis.call("GET", key) or "", "(.+)%+(.+)")
  time, ticks = tonumber(time) or now, tonumber(ticks) or 0
  now = max(now, time) -- time never runs backward
  local ahead = max(0, ticks - (now - time) * ticks_per_microsecond)
  local booked = ahead + cost * interval

  return {
    wait = max(0, ceil((booked - horizon) / ticks_per_microsecond)),
    remaining = floor((horizon - ahead) / interval),
    take = function()
      redis.call("SET", key, text(now) .. "+" .. text(booked), "PX", ttl(ceil(booked / ticks_per_microsecond)))
    end,
  }
end
