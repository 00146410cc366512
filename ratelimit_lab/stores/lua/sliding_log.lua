-- Each request expires one window after it came.
function algorithms.sliding_log(key, now, cost, limit, span)
  return ledger(key, now, cost, limit, span, function(time)
    return time + span
  end)
end
