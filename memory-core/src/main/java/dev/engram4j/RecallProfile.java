package dev.engram4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.agent.FailedResults;
import dev.engram4j.internal.support.Limits;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The numbers that shape a recall. Immutable: each setting returns a changed copy. The defaults may
 * improve in any release.
 *
 * <p>A memory's score is its relevance times its boosts. Each boost is set as the largest factor
 * that it can reach, from 1, which turns it off, to 1,000. A good match is some hundred times as
 * relevant as a poor one.
 */
public final class RecallProfile {
  private static final int MOST_BOOST = 1_000;
  private static final RecallProfile CHATBOT = new RecallProfile(new ProfileValues());
  private static final RecallProfile AGENT =
      CHATBOT
          .limit(15)
          .statements(10)
          .budget(4_000)
          .reach(5)
          .recencyBoost(4)
          .halfLife(Duration.ofDays(1))
          .halfLifeSteps(30)
          .importanceBoost(1.3)
          .conversationBoost(40)
          .topicBoost(8)
          .updateBoost(2)
          .recordsSteps(true);

  private final ProfileValues values;

  private RecallProfile(ProfileValues values) {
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

  /**
   * Sets the most episodes to recall. Facts do not count towards it.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public RecallProfile limit(int episodes) {
    return with(v -> v.limit = Limits.count("limit", episodes));
  }

  /** Returns the most episodes to recall. */
  public int limit() {
    return values.limit;
  }

  /**
   * Sets the most {@linkplain Recollection#statements statements} to bring up unasked. The user's
   * instructions and the later words on a memory do not count towards it. 0 turns all of them off.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public RecallProfile statements(int most) {
    return with(v -> v.statements = Limits.count("number of statements", most));
  }

  /** Returns the most statements to bring up unasked. */
  public int statements() {
    return values.statements;
  }

  /**
   * Sets the most tokens that the block may take.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public RecallProfile budget(int tokens) {
    return with(v -> v.budget = Limits.count("budget", tokens));
  }

  /** Returns the most tokens that the block may take. */
  public int budget() {
    return values.budget;
  }

  /**
   * Sets whether private matters, such as an illness or a debt, come only with a message on that
   * matter. Turn it off where they are what the assistant is for, as in a clinic's.
   */
  public RecallProfile discreet(boolean discreet) {
    return with(v -> v.discreet = discreet);
  }

  /** Returns whether private matters come only with a message on that matter. */
  public boolean discreet() {
    return values.discreet;
  }

  /**
   * Sets how much evidence it takes to recall anything, from 0 to 1. The scale is that of the
   * default embedder's cosines, to which any other's are converted. At 0 the best matches are
   * recalled, however poor.
   *
   * @throws IllegalArgumentException if it is not from 0 to 1
   */
  public RecallProfile floor(double evidence) {
    return with(v -> v.floor = Limits.fraction("floor", evidence));
  }

  /** Returns how much evidence it takes to recall anything. */
  public double floor() {
    return values.floor;
  }

  /**
   * Sets the most episodes to recall from other conversations, when the scope names one. Up to a
   * third of the limit is kept for them. An agent's lessons do not count towards it, but 0 turns
   * those of other conversations off too.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public RecallProfile reach(int episodes) {
    return with(v -> v.reach = Limits.count("reach", episodes));
  }

  /** Returns the most episodes to recall from other conversations. */
  public int reach() {
    return values.reach;
  }

  /**
   * Sets how many episodes before and after each hit the block shows, as the budget allows.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public RecallProfile surroundingTurns(int episodes) {
    return with(v -> v.surroundingTurns = Limits.count("number of surrounding turns", episodes));
  }

  /** Returns how many episodes before and after each hit the block shows. */
  public int surroundingTurns() {
    return values.surroundingTurns;
  }

  /**
   * Sets the boost of a memory of this very moment.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile recencyBoost(double factor) {
    return with(v -> v.recencyBoost = boost("recency", factor));
  }

  /** Returns the boost of a memory of this very moment. */
  public double recencyBoost() {
    return values.recencyBoost;
  }

  /**
   * Sets the age at which a memory is half as fresh.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public RecallProfile halfLife(Duration age) {
    return with(v -> v.halfLife = Limits.positive("half-life", age));
  }

  /** Returns the age at which a memory is half as fresh. */
  public Duration halfLife() {
    return values.halfLife;
  }

  /**
   * Sets the number of later episodes after which an episode is half as fresh.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public RecallProfile halfLifeSteps(int episodes) {
    return with(v -> v.halfLifeSteps = positive(episodes));
  }

  /** Returns the number of later episodes after which an episode is half as fresh. */
  public int halfLifeSteps() {
    return values.halfLifeSteps;
  }

  /**
   * Sets the boost of a speaker's latest return to the subject of the best match.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile updateBoost(double factor) {
    return with(v -> v.updateBoost = boost("update", factor));
  }

  /** Returns the boost of a speaker's latest return to the subject of the best match. */
  public double updateBoost() {
    return values.updateBoost;
  }

  /**
   * Sets the boost of a memory of importance 1.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile importanceBoost(double factor) {
    return with(v -> v.importanceBoost = boost("importance", factor));
  }

  /** Returns the boost of a memory of importance 1. */
  public double importanceBoost() {
    return values.importanceBoost;
  }

  /**
   * Sets the boost of a fact of confidence 1.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile confidenceBoost(double factor) {
    return with(v -> v.confidenceBoost = boost("confidence", factor));
  }

  /** Returns the boost of a fact of confidence 1. */
  public double confidenceBoost() {
    return values.confidenceBoost;
  }

  /**
   * Sets the boost of a memory that has been recalled very often.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile frequencyBoost(double factor) {
    return with(v -> v.frequencyBoost = boost("frequency", factor));
  }

  /** Returns the boost of a memory that has been recalled very often. */
  public double frequencyBoost() {
    return values.frequencyBoost;
  }

  /**
   * Sets the boost of an episode of the scope's own conversation or run.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile conversationBoost(double factor) {
    return with(v -> v.conversationBoost = boost("conversation", factor));
  }

  /** Returns the boost of an episode of the scope's own conversation or run. */
  public double conversationBoost() {
    return values.conversationBoost;
  }

  /**
   * Sets the boost of an episode of the scope's topic.
   *
   * @throws IllegalArgumentException if the factor is not from 1 to 1,000
   */
  public RecallProfile topicBoost(double factor) {
    return with(v -> v.topicBoost = boost("topic", factor));
  }

  /** Returns the boost of an episode of the scope's topic. */
  public double topicBoost() {
    return values.topicBoost;
  }

  /**
   * Sets whether adapters record tool calls and their results as episodes, each as it happens, and
   * whether recall draws lessons from those that failed.
   */
  public RecallProfile recordsSteps(boolean record) {
    return with(v -> v.recordsSteps = record);
  }

  /** Returns whether adapters record tool calls and their results as episodes. */
  public boolean recordsSteps() {
    return values.recordsSteps;
  }

  /**
   * Sets which of the results that tools return are failures. If the test throws, that is logged
   * and the result counts as a success. A tool that throws has always failed.
   *
   * <p>By default a result is a failure if it starts with "Error", or if its start or end gives an
   * exit code other than zero. To add to that, pass {@code profile.failedWhen().or(yours)}.
   */
  public RecallProfile failedWhen(Predicate<ToolOutcome> isFailure) {
    return with(v -> v.failedWhen = requireNonNull(isFailure, "isFailure"));
  }

  /** Returns the test for a failure. */
  public Predicate<ToolOutcome> failedWhen() {
    return values.failedWhen;
  }

  private RecallProfile with(Consumer<ProfileValues> change) {
    return new RecallProfile(values.copyWith(change));
  }

  private static double boost(String name, double factor) {
    if (!(factor >= 1 && factor <= MOST_BOOST)) {
      throw new IllegalArgumentException(
          "The " + name + " boost must be from 1 to " + MOST_BOOST + ", not " + factor + ".");
    }
    return factor;
  }

  private static int positive(int steps) {
    if (steps < 1) {
      throw new IllegalArgumentException(
          "The half-life must be 1 step or more, not " + steps + ".");
    }
    return steps;
  }

  private static final class ProfileValues extends Copyable<ProfileValues> {
    int limit = 5;
    int statements = 40;
    int budget = 1_000;
    boolean discreet = true;
    double floor = 0.3;
    int reach = Integer.MAX_VALUE;
    int surroundingTurns = 1;
    double recencyBoost = 1.5;
    double updateBoost = 8;
    Duration halfLife = Duration.ofDays(90);
    int halfLifeSteps = Integer.MAX_VALUE;
    double importanceBoost = 3;
    double confidenceBoost = 2;
    double frequencyBoost = 1.2;
    double conversationBoost = 1.2;
    double topicBoost = 2;
    boolean recordsSteps;
    Predicate<ToolOutcome> failedWhen = outcome -> FailedResults.looksFailed(outcome.result());
  }
}
