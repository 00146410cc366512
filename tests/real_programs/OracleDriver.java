// In Guava's own package, to reach the stopwatch that its tests use.
package com.google.common.util.concurrent;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import java.io.*;

public final class OracleDriver {
  static final class Clock extends RateLimiter.SleepingStopwatch {
    long now, slept;
    @Override protected long readMicros() { return now; }
    @Override protected void sleepMicrosUninterruptibly(long micros) { slept += micros; }
  }

  public static void main(String[] args) throws IOException {
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    StringBuilder out = new StringBuilder();
    Clock clock = null;
    SmoothRateLimiter limiter = null;
    for (String line; (line = in.readLine()) != null; ) {
      String[] f = line.split(" ");
      if (f[0].equals("new")) {
        clock = new Clock();
        double rate = Double.parseDouble(f[1]);
        // 3.0 is the cold factor that the public create(rate, warmup, unit) passes.
        limiter = (SmoothRateLimiter) (f[2].equals("-")
            ? RateLimiter.create(rate, clock)
            : RateLimiter.create(rate, Long.parseLong(f[2]), MICROSECONDS, 3.0, clock));
        continue;
      }
      clock.now = Long.parseLong(f[1]);
      clock.slept = 0;
      int permits = Integer.parseInt(f[2]);
      boolean granted = true;
      if (f[3].equals("-")) limiter.acquire(permits);
      else granted = limiter.tryAcquire(permits, Long.parseLong(f[3]), MICROSECONDS);
      out.append(granted + " " + clock.slept + " " + limiter.storedPermits + " "
          + limiter.queryEarliestAvailable(clock.now) + "\n");
    }
    System.out.print(out);
  }
}
