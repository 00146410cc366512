-- A hash of three values: when the current window ends, the previous count and the current count.
function algorithms.sliding_counter(key, now, cost, limit, span)
  local ends, previous, current = read(key, "ends", "previous", "current")
  if ends == nil or now >= ends + span then -- a whole window went by empty
    ends, previous, current = now - now % span + span, 0, 0
  elseif now >= ends then
    ends, previous, current = ends + span, current, 0
  end
  now = max(now, ends - span) -- time never runs back into an earlier window

  local _, still_in_view = scale(previous, ends - now, span)
  local remaining = max(0, limit - current - still_in_view)

  local wait = 0
  if cost > remaining and cost <= limit then
    local fades_until, fading, room = ends, previous, limit - current - cost
    if room < 0 then -- no room until this window is the one fading
      fades_until, fading, room = ends + span, current, limit - cost
    end
    wait = fades_until - scale(room, span, fading) - now
  end

  return {
    wait = wait,
    remaining = remaining,
    take = function()
      write(key, ends + span - now, "ends", ends, "previous", previous, "current", current + cost)
    end,
  }
end
