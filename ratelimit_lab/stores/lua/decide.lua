-- KEYS   one for each rule; the request must fit them all
-- ARGV   the cost, the longest delay ("" for any), the time ("" for the server's), then the rules
-- Reply  "admitted (1 or 0), remaining, retry after (-1 for never), delay", such as "1 4 0 0"
local cost, max_delay, now = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
if now == nil then
  local clock = redis.call("TIME")
  now = clock[1] * 1000000 + clock[2]
end
local rules = cjson.decode(ARGV[4]) -- each is [algorithm, its dearest cost, its settings...]

-- First ask every rule...
local answers, wait, delay, remaining, never = {}, 0, 0, math.huge, false
for i = 1, #rules do
  local rule = rules[i]
  local answer = algorithms[rule[1]](KEYS[i], now, cost, unpack(rule, 3))
  answers[i] = answer
  wait, delay = max(wait, answer.wait), max(delay, answer.delay or 0)
  remaining, never = min(remaining, answer.remaining), never or cost > rule[2]
end
if max_delay then
  wait = max(wait, delay - max_delay)
end
if never or wait > 0 then
  return "0 " .. text(remaining) .. " " .. text(never and -1 or wait) .. " 0"
end

-- ...and only then charge them. No other client's command can come in between.
for i = 1, #rules do
  answers[i].take()
end
return "1 " .. text(remaining - cost) .. " 0 " .. text(delay)
