package dev.engram4j.internal.facts;

import java.util.List;
import java.util.function.Predicate;

/**
 * A reader's facts at a moment. Nobody may change its collections.
 *
 * @param current those that hold
 * @param ended those that no longer do
 */
public record VisibleFacts(List<Fact> current, List<Fact> ended) {
  /** Returns these facts without the current ones that fail a test. */
  public VisibleFacts only(Predicate<? super Fact> isShown) {
    return new VisibleFacts(current.stream().filter(isShown).toList(), ended);
  }
}
