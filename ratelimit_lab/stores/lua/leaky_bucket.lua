-- A hash of two values: the water, in parts of a request, and when it was measured.
-- A request pours in `cup` parts, and `leak` parts run out each microsecond.
function algorithms.leaky_bucket(key, now, cost, leak, cup, brim)
  local water, time = read(key, "water", "time")
  if water == nil then
    water, time = 0, now
  end
  now = max(now, time) -- time never runs backward
  water = max(0, water - (now - time) * leak)
  local poured = water + cost * cup

  return {
    wait = max(0, ceil((poured - brim) / leak)),
    delay = ceil(water / leak), -- the water ahead must run out first
    remaining = floor((brim - water) / cup),
    take = function()
      write(key, ceil(poured / leak), "water", poured, "time", now)
    end,
  }
end
