package dev.engram4j;

import dev.engram4j.internal.Limits;
import java.util.function.Consumer;

/**
 * The numbers that shape a recall. Immutable: each setting returns a changed copy. The defaults may
 * improve in any release.
 */
public final class RecallProfile {
  private static final RecallProfile CHATBOT = new RecallProfile(new Values());
  private static final RecallProfile AGENT = CHATBOT.limit(15).budget(4_000).recordsSteps(true);

  private final Values values;

  private RecallProfile(Values values) {
    this.values = values;
  }

  /** Returns the default profile, which reaches over all of a user's conversations. */
  public static RecallProfile chatbot() {
    return CHATBOT;
  }

  /** Returns the profile that puts this run and topic first, then a few steps of earlier runs. */
  public static RecallProfile agent() {
    return AGENT;
  }

  /** Sets the most episodes to recall. Facts do not count towards it. */
  public RecallProfile limit(int episodes) {
    return with(v -> v.limit = Limits.count("limit", episodes));
  }

  /** Returns the most episodes to recall. */
  public int limit() {
    return values.limit;
  }

  /** Sets the most tokens that the block may take. */
  public RecallProfile budget(int tokens) {
    return with(v -> v.budget = Limits.count("budget", tokens));
  }

  /** Returns the most tokens that the block may take. */
  public int budget() {
    return values.budget;
  }

  /** Sets whether adapters record tool calls and their results as episodes. */
  public RecallProfile recordsSteps(boolean record) {
    return with(v -> v.recordsSteps = record);
  }

  /** Returns whether adapters record tool calls and their results as episodes. */
  public boolean recordsSteps() {
    return values.recordsSteps;
  }

  private RecallProfile with(Consumer<Values> change) {
    return new RecallProfile(values.copyWith(change));
  }

  private static final class Values extends Copyable<Values> {
    int limit = 5;
    int budget = 1_000;
    boolean recordsSteps;
  }
}
