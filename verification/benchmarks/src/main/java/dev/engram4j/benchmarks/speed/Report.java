package dev.engram4j.benchmarks.speed;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/** Prints figures as they come, and holds each against its target. */
final class Report {
  private boolean allMet = true;

  @FormatMethod
  void heading(String format, Object... values) {
    System.out.println("\n" + String.format(Locale.ROOT, format, values));
  }

  void time(String name, Samples samples) {
    print("  %-58s p50 %10.4f ms  p95 %10.4f ms", name, samples.p50(), samples.p95());
  }

  void figure(String name, double value) {
    print("  %-58s %14.4f", name, value);
  }

  void atMost(String name, double value, double target) {
    verdict(name, value, "at most", target, value <= target);
  }

  void atLeast(String name, double value, double target) {
    verdict(name, value, "at least", target, value >= target);
  }

  boolean allMet() {
    return allMet;
  }

  private void verdict(String name, double value, String bound, double target, boolean met) {
    allMet &= met;
    print("  %-58s %14.4f     %s %s: %s", name, value, bound, target, met ? "met" : "MISSED");
  }

  @FormatMethod
  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
