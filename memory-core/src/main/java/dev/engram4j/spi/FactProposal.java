package dev.engram4j.spi;

import static java.util.Objects.requireNonNull;

import dev.engram4j.FactDraft;

/**
 * A change to the facts that an extractor suggests. It is dropped unless its {@linkplain
 * FactDraft#episodeIds() episode ids} cite a user's message among those that the extractor was
 * given.
 */
public final class FactProposal {

  /** What to do with the value. */
  public enum Action {
    /** Make it the key's only value. */
    PUT,
    /** Add it to the key's values. */
    ADD,
    /** End it, if the key holds it. */
    RETRACT
  }

  private final Action action;
  private final FactDraft fact;

  private FactProposal(Action action, FactDraft fact) {
    this.action = requireNonNull(action, "action");
    this.fact = requireNonNull(fact, "fact");
  }

  /** Returns a proposal. */
  public static FactProposal of(Action action, FactDraft fact) {
    return new FactProposal(action, fact);
  }

  /** Returns what to do with the value. */
  public Action action() {
    return action;
  }

  /** Returns the fact. */
  public FactDraft fact() {
    return fact;
  }
}
