-- Each request expires one window after its cell began, so a cell is one member of the ledger.
function algorithms.sliding_cells(key, now, cost, limit, span, cells)
  return ledger(key, now, cost, limit, span, function(time)
    local cell = scale(time % span, cells, span)
    local _, begins = scale(cell, span, cells)
    return time - time % span + begins + span
  end)
end
