package dev.engram4j.internal.support;

import dev.engram4j.Tally;

/** The implementation of {@link Tally}. */
public record Counts(int episodes, int facts, int windows) implements Tally {
  public static final Counts NONE = new Counts(0, 0, 0);

  public Counts plus(Tally other) {
    return new Counts(
        episodes + other.episodes(), facts + other.facts(), windows + other.windows());
  }

  @Override
  public String toString() {
    return "Tally[episodes=" + episodes + ", facts=" + facts + ", windows=" + windows + "]";
  }
}
