package dev.engram4j.cli.internal;

import dev.engram4j.Tally;
import java.util.Locale;

/** Amounts in words. */
public final class Counts {
  private Counts() {}

  /** Returns "1 fact" or "1,250 facts". */
  public static String of(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  public static String of(Tally tally) {
    return of(tally.episodes(), "episode")
        + ", "
        + of(tally.facts(), "fact")
        + " and "
        + of(tally.windows(), "window");
  }

  public static boolean isZero(Tally tally) {
    return tally.episodes() == 0 && tally.facts() == 0 && tally.windows() == 0;
  }
}
