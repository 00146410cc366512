-- a * b / c rounded down, and rounded up. Both are exact even when a * b is too big
-- for a double, as a million requests times a day in microseconds is.
local function scale(a, b, c)
  if a * b < 2 ^ 52 then
    return floor(a * b / c), ceil(a * b / c)
  end
  -- Long multiplication, a bit of `a` at a time, keeping only the quotient and the remainder.
  local quotient, remainder = 0, 0
  for place = 52, 0, -1 do
    local bit = floor(a / 2 ^ place) % 2
    remainder = 2 * remainder + bit * b
    quotient, remainder = 2 * quotient + floor(remainder / c), remainder % c
  end
  return quotient, quotient + min(remainder, 1)
end
